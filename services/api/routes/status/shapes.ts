import { z } from "zod";
import { STAGE_NAMES } from "../../../../schemas/stages.ts";
import { FINDING_CODES } from "../../../domain/status/findings.ts";

const count = z.int();

const sourceCounts = z
  .object({
    total: count,
    ok: count,
    pending: count.describe("Not read yet."),
    waiting: count.describe("Not polled for now, since its site has answered 429."),
    failing: count,
    no_feed: count.describe("Answering, but not with a feed."),
    gap: count.describe("May have lost entries between two polls in the last day."),
    stale: count.describe("Answering, but silent for much longer than usual."),
    gone: count,
    paused: count,
    external: count,
  })
  .meta({ id: "SourceCounts", description: "Each source counts under one heading." });

const stageStatus = z
  .object({
    name: z.enum(STAGE_NAMES),
    unit: z.string().describe("What `per_minute` counts."),
    copies: count.nullable().describe("Members of its consumer group; null if it has no group."),
    lag_records: count.nullable().describe("Work that is due and not done. Null while Kafka is unavailable."),
    lag_seconds: z.number().nullable().describe("How long the oldest of it has waited."),
    per_minute: count.nullable().describe("Sources polled, records handled or deliveries tried, in the last minute."),
    errors_last_hour: count.describe("Failed polls, new dead letters, or failed attempts."),
    dead_letters: count,
  })
  .meta({ id: "StageStatus" });

export const status = z
  .object({
    healthy: z.boolean().describe("Whether no finding is an error."),
    version: z.string(),
    checked_at: z.date(),
    findings: z.array(
      z.object({ severity: z.enum(["error", "warning"]), code: z.enum(FINDING_CODES), message: z.string() }),
    ),
    stages: z.array(stageStatus).describe("In the order of the pipeline."),
    sources: sourceCounts,
    dead_letters: z.object({ kept: count, dropped: count.describe("Over FRESHET_DEAD_LETTERS_KEPT, ever.") }),
    disk: z
      .object({
        database_bytes: count,
        topics: z.array(z.object({ name: z.string(), bytes: count.describe("Of all replicas.") })),
        kafka_volume: z.object({ total_bytes: z.number(), free_bytes: z.number() }).nullable(),
      })
      .describe("Kafka's part is empty unless the brokers let freshet describe the cluster."),
    kafka_brokers: z.string().describe("As KAFKA_BROKERS takes them."),
    database_url: z.string().describe("Without its password."),
    schema_registry_url: z.string(),
  })
  .meta({ id: "Status", description: "The whole installation, across tenants." });

export type Status = z.output<typeof status>;

const attention = z
  .object({
    kind: z.enum([
      "network_down",
      "site_crowded",
      "channel_disabled",
      "channel_failing",
      "channel_behind",
      "no_channel",
      "dead_letters",
      "source_gone",
      "source_failing",
      "source_no_feed",
      "source_gap",
      "source_stale",
      "source_waiting",
    ]),
    count,
    message: z.string(),
    examples: z
      .array(z.object({ id: z.int(), name: z.string(), detail: z.string().nullable() }))
      .describe("The first few sources or channels concerned."),
  })
  .meta({ id: "Attention" });

export type Attention = z.output<typeof attention>;

export const overview = z
  .object({
    tenant: z.string(),
    counts: z.object({
      sources: sourceCounts,
      items: count.describe("Live items."),
      rules: count.describe("Active rules."),
      channels: count,
      pending_deliveries: count,
      dead_letters: count,
    }),
    attention: z.array(attention).describe("What a person should look at, the most urgent first."),
    activity: z.object({
      step_seconds: z.int(),
      items: count.describe("New items in the whole range."),
      alerts: count.describe("Alerts in the whole range, without those held back."),
      buckets: z
        .array(z.object({ at: z.date(), items: count, alerts: count }))
        .describe("Oldest first and aligned to `time_zone`; the last is still filling."),
    }),
  })
  .meta({ id: "Overview", description: "The calling tenant's own data." });

export type Overview = z.output<typeof overview>;
