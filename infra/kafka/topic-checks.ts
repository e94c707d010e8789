import type { StoredTopic } from "./client.ts";
import type { Configs } from "./topic-configs.ts";
import type { TopicState } from "./topic-requests.ts";

export interface TopicFinding {
  topic: StoredTopic;
  /** An error would lose records or stop a stage. */
  severity: "error" | "warning";
  message: string;
}

/** Below this, even a record that has been shortened may not fit. */
export const LEAST_RECORD_LIMIT = 100_000;
// Managed services round limits, and may not go quite as high as asked.
const MARGIN = 0.99;

/** How a topic that exists differs, in ways that matter, from the configs that are `wanted`. */
export function checkTopic(topic: StoredTopic, { replicas, configs }: TopicState, wanted: Configs): TopicFinding[] {
  if (!configs) return [{ topic, severity: "warning", message: "its configs cannot be read, so are not checked" }];
  const findings: TopicFinding[] = [];
  const check = (name: string, severity: TopicFinding["severity"], isWrong: (value: string) => boolean, so: string) => {
    const value = configs[name];
    if (value === undefined || !isWrong(value) || findings.some(({ message }) => message.startsWith(name))) return;
    findings.push({ topic, severity, message: `${name} is ${value}, so ${so}` });
  };
  const isBelowWanted = (name: string) => (value: string) =>
    Number(value) >= 0 && Number(value) < Number(wanted[name]) * MARGIN;

  if (wanted["cleanup.policy"] === "compact") {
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
    (is) => Number(is) < LEAST_RECORD_LIMIT,
    `large records are refused (it must be ${LEAST_RECORD_LIMIT} or more)`,
  );
  check(
    "min.insync.replicas",
    "warning",
    (is) => replicas >= 3 && Number(is) < 2,
    "one broker's loss can lose records",
  );
  if (topic === "items") {
    check("message.timestamp.type", "warning", (is) => is !== "LogAppendTime", "producers' clocks order their items");
  }
  return findings;
}
