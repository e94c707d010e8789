import type { Commands } from "../../command.ts";

export const normalizeCommands: Commands = {
  normalize: {
    summary: "Print a feed's items as NDJSON, without Kafka or Postgres",
    load: () => import("./normalize.ts"),
  },
};
