import type { Commands } from "../../command.ts";

export const upCommands: Commands = {};
