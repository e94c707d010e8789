import type { Commands } from "../../command.ts";

export const operationCommands: Commands = {};
