import type { Commands } from "../../command.ts";

export const upCommands: Commands = {
  up: {
    summary: "Run all of freshet, with a Kafka and a PostgreSQL of its own unless you name yours",
    load: () => import("./define.ts"),
  },
};
