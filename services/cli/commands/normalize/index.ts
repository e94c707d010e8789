import type { Commands } from "../../command.ts";

export const normalizeCommands: Commands = {};
