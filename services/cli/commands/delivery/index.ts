import type { Commands } from "../../command.ts";

export const deliveryCommands: Commands = {
  channels: { summary: "Add, test and manage the places that alerts go to", load: () => import("./channels.ts") },
  deliveries: { summary: "See what was sent where, and send it again", load: () => import("./deliveries.ts") },
  notices: { summary: "List notices, such as of a source that keeps failing", load: () => import("./notices.ts") },
  "dead-letters": {
    summary: "List, show, retry and drop what a stage gave up on",
    load: () => import("./dead-letters.ts"),
  },
  secrets: { summary: "Move stored secrets to a new master key", load: () => import("./secrets.ts") },
};
