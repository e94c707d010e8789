import type { Commands } from "../../command.ts";

export const matchingCommands: Commands = {};
