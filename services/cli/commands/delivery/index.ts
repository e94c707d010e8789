import type { Commands } from "../../command.ts";

export const deliveryCommands: Commands = {};
