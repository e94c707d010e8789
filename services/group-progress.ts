import type { Bus, OffsetRange } from "../infra/kafka/bus.ts";
import { TOPICS } from "../schemas/topics.ts";

/** Whether the stage that reads the topic has dealt with these ranges of it. */
export async function hasPassed(bus: Bus, topic: "items" | "changes", ranges: OffsetRange[]): Promise<boolean> {
  const committed = await bus.admin.committedOffsets(topic, TOPICS[topic].reader);
  return ranges.every(({ partition, from, to }) => (committed.get(partition) ?? from) >= to);
}
