import type { Commands } from "../../command.ts";

export const historyCommands: Commands = {};
