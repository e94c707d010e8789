import type { Commands } from "../../command.ts";

export const operationCommands: Commands = {
  status: {
    summary: "Show each stage's lag and what needs attention; exit 1 if unhealthy",
    load: () => import("./status.ts"),
  },
  tail: { summary: "Decode a topic and follow it", load: () => import("./tail.ts") },
  export: {
    summary: "Write items, changes, alerts or fetches as Parquet, NDJSON or CSV",
    load: () => import("./export.ts"),
  },
  analyst: {
    summary: "Make a PostgreSQL login that can only read the analytics views",
    load: () => import("./analyst.ts"),
  },
  topics: { summary: "Print, create and check the topics, groups and ACLs", load: () => import("./topics.ts") },
};
