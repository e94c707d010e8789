import { MAX_RECORD_BYTES, TOPICS, type Topic } from "../../schemas/topics.ts";

export interface TopicState {
  topic: Topic;
  partitions: number;
  replicas: number;
  /** Every config in force, inherited ones too. Null if this user may not read them. */
  configs: Record<string, string> | null;
}

export interface TopicFinding {
  topic: Topic;
  /** An error would lose records or stop a stage. */
  severity: "error" | "warning";
  message: string;
}

const READABLE_CODECS = ["producer", "uncompressed", "gzip"];
// Managed services round limits, and may not go quite as high as asked.
const MARGIN = 0.99;

/** How a topic that exists differs, in ways that matter, from the configs that are `wanted`. */
export function checkTopic({ topic, replicas, configs }: TopicState, wanted: Record<string, string>): TopicFinding[] {
  if (!configs) return [{ topic, severity: "warning", message: "its configs cannot be read, so are not checked" }];
  const findings: TopicFinding[] = [];
  const check = (name: string, severity: TopicFinding["severity"], isWrong: (value: string) => boolean, so: string) => {
    const value = configs[name];
    if (value === undefined || !isWrong(value) || findings.some(({ message }) => message.startsWith(name))) return;
    findings.push({ topic, severity, message: `${name} is ${value}, so ${so}` });
  };
  const isBelowWanted = (name: string) => (value: string) =>
    Number(value) >= 0 && Number(value) < Number(wanted[name]) * MARGIN;

  if (TOPICS[topic].compacted) {
    const neverDeletes = configs["retention.ms"] === "-1" && configs["retention.bytes"] === "-1";
    check("cleanup.policy", "error", (is) => is.includes("delete") && !neverDeletes, "what a rebuild needs is deleted");
    check("cleanup.policy", "warning", (is) => !is.includes("compact"), "erased content is never removed");
    check("min.compaction.lag.ms", "warning", isBelowWanted("min.compaction.lag.ms"), "events are compacted early");
  } else {
    check("cleanup.policy", "error", (is) => is.includes("compact"), "records can go before they are read");
    check("retention.ms", "warning", isBelowWanted("retention.ms"), "records go before FRESHET_RETENTION_DAYS");
  }
  check(
    "max.message.bytes",
    "error",
    (is) => Number(is) < MAX_RECORD_BYTES,
    `large records are refused (it must be ${MAX_RECORD_BYTES} or more)`,
  );
  check("compression.type", "error", (is) => !READABLE_CODECS.includes(is), "freshet cannot read the records");
  check(
    "min.insync.replicas",
    "warning",
    (is) => replicas >= 3 && Number(is) < 2,
    "one broker's loss can lose records",
  );
  if (topic === "items") {
    check("compression.type", "warning", (is) => is === "producer", "a producer's Snappy, LZ4 or zstd stops the sink");
    check("message.timestamp.type", "warning", (is) => is !== "LogAppendTime", "producers' clocks order their items");
  }
  return findings;
}
