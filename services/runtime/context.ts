import type { Database } from "../../db/database.ts";
import type { HttpClient } from "../../infra/http/client.ts";
import type { Bus } from "../../infra/kafka/bus.ts";
import type { Metrics } from "../../infra/runtime/metrics.ts";
import type { SecretBox } from "../../infra/runtime/secrets.ts";
import type { Service, Supervisor } from "../../infra/runtime/service.ts";
import type { Settings } from "../../infra/runtime/settings/index.ts";
import type { Stalls } from "../../infra/runtime/stalls.ts";
import type { Nudges } from "./nudges.ts";

export type { Nudges };

/** What the CLI builds and hands to each service. */
export interface Context extends Supervisor {
  settings: Settings;
  db: Database;
  bus: Bus;
  http: HttpClient;
  secrets: SecretBox;
  metrics: Metrics;
  nudges: Nudges;
  stalls: Stalls;
}

export type StartService = (context: Context) => Service | Promise<Service>;
