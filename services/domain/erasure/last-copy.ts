// Kafka writes "never" as -1, or as the largest long.
const CENTURY_MS = 100 * 365 * 86_400_000;

/**
 * How long after an erasure a topic with these configs may still hold a copy; null if nothing limits it. Kafka deletes
 * and compacts only closed segments, and a tombstone, whose key names the item, outlives the record that it replaced.
 */
export function lastCopyMs(configs: Record<string, string> | null): number | null {
  const names = configs?.["cleanup.policy"]?.includes("delete")
    ? ["segment.ms", "retention.ms"]
    : ["segment.ms", "max.compaction.lag.ms", "delete.retention.ms"];
  const waits = names.map((name) => Number(configs?.[name] ?? -1));
  return waits.every((ms) => ms >= 0 && ms < CENTURY_MS) ? waits.reduce((total, ms) => total + ms) : null;
}
