import type { EventEmitter } from "node:events";
import type { Database } from "../db/database.ts";
import type { NumberedChange } from "../db/store-items.ts";
import type { HttpClient } from "../infra/http/client.ts";
import type { Bus } from "../infra/kafka/bus.ts";
import type { Metrics } from "../infra/runtime/metrics.ts";
import type { SecretBox } from "../infra/runtime/secrets.ts";
import type { Service, Supervisor } from "../infra/runtime/service.ts";
import type { Settings } from "../infra/runtime/settings/index.ts";
import type { OutgoingRecord } from "../schemas/topics.ts";

/** Records that the write API is putting on the items topic, and what comes of its own attempt to store them. */
export interface WriteUnderWay {
  records: OutgoingRecord[];
  stored: Promise<NumberedChange[]>;
}

/**
 * Says "there is work for you in the database" to a service in the same process. It only saves waiting: a service in
 * another process finds the work at its next poll.
 */
export type Nudges = EventEmitter<
  Record<"fetcher" | "relay" | "notifier" | "replay" | "changes-stored", []> & { writing: [WriteUnderWay] }
>;

/** What the CLI builds and hands to each service. */
export interface Context extends Supervisor {
  settings: Settings;
  db: Database;
  bus: Bus;
  http: HttpClient;
  secrets: SecretBox;
  metrics: Metrics;
  nudges: Nudges;
}

export type StartService = (context: Context) => Service | Promise<Service>;
