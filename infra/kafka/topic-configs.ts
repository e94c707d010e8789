import { MAX_RECORD_BYTES, TOPICS, type Topic } from "../../schemas/topics.ts";
import type { Settings } from "../runtime/settings/index.ts";

const DAY_MS = 86_400_000;

export function topicConfig(topic: Topic, settings: Settings): Record<string, string> {
  const retentionMs = settings.FRESHET_RETENTION_DAYS * DAY_MS;
  const everyTopic = {
    "max.message.bytes": MAX_RECORD_BYTES,
    // No producer's clock, and no feed's date, decides when a record is deleted.
    "message.timestamp.type": "LogAppendTime",
    // A cluster's own default may be a codec that kafkajs cannot read.
    "compression.type": "producer",
    // Deletion and compaction work on whole closed segments.
    "segment.ms": DAY_MS,
    "segment.bytes": 256 * 1024 * 1024,
  };
  const keeping = TOPICS[topic].compacted
    ? { "cleanup.policy": "compact", "max.compaction.lag.ms": retentionMs + DAY_MS, "delete.retention.ms": DAY_MS }
    : { "cleanup.policy": "delete", "retention.ms": retentionMs };
  const particular: Partial<Record<Topic, object>> = {
    snapshots: { "retention.bytes": Math.ceil((settings.FRESHET_SNAPSHOTS_GB * 1e9) / settings.FRESHET_PARTITIONS) },
    // kafkajs reads no codec but gzip, so the broker unpacks what outside producers compress.
    items: { "compression.type": "uncompressed" },
    changes: { "min.compaction.lag.ms": retentionMs },
  };
  const entries = Object.entries({ ...everyTopic, ...keeping, ...particular[topic] });
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

/** A write is acknowledged by all replicas but one, so that one broker can be away. */
export function durabilityConfig(replicas: number): Record<string, string> {
  return { "min.insync.replicas": String(Math.max(replicas - 1, 1)) };
}
