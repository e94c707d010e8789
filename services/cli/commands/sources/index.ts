import type { Commands } from "../../command.ts";

export const sourceCommands: Commands = {
  sources: { summary: "Add, list, edit, import and export sources", load: () => import("./command.ts") },
};
