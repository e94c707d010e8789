import type { Commands } from "../../command.ts";

export const historyCommands: Commands = {
  replay: { summary: "Run stored snapshots through today's normalizer", load: () => import("./replay.ts") },
  rebuild: {
    summary: "Restore sources and items from the topics, or compare them",
    load: () => import("./rebuild.ts"),
  },
  items: {
    summary: "Show an item's revisions and the documents that they came from",
    load: () => import("./items.ts"),
  },
};
