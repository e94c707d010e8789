import type { Commands } from "../command.ts";
import { deliveryCommands } from "./delivery/index.ts";
import { historyCommands } from "./history/index.ts";
import { matchingCommands } from "./matching/index.ts";
import { normalizeCommands } from "./normalize/index.ts";
import { operationCommands } from "./operations/index.ts";
import { sourceCommands } from "./sources/index.ts";
import { upCommands } from "./up/index.ts";

export const COMMANDS: Commands = {
  ...upCommands,
  ...sourceCommands,
  ...matchingCommands,
  ...deliveryCommands,
  ...normalizeCommands,
  ...historyCommands,
  ...operationCommands,
  keys: { summary: "Make, list and revoke API keys", load: () => import("./keys.ts") },
  serve: { summary: "Run services against an existing Kafka and PostgreSQL", load: () => import("./serve.ts") },
  migrate: { summary: "Bring the database's schema up to date", load: () => import("./migrate.ts") },
};
