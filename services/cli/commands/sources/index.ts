import type { Commands } from "../../command.ts";

export const sourceCommands: Commands = {};
