import type { Bus, OffsetRange } from "../../infra/kafka/bus.ts";
import type { Position } from "../../schemas/records.ts";
import type { IncomingRecord, Topic } from "../../schemas/topics.ts";
import { TOPICS } from "../../schemas/topics.ts";

/** Undefined once the topic no longer holds the record. */
export async function recordAt(
  bus: Bus,
  topic: Topic,
  { partition, offset }: Position,
): Promise<IncomingRecord | undefined> {
  for await (const [record] of bus.read(topic, { partition, from: offset, to: offset + 1 })) return record;
  return undefined;
}

/** The time before which a partition has nothing left. */
export async function oldestSnapshotTime(bus: Bus, { partition, from }: OffsetRange): Promise<Date> {
  return new Date((await recordAt(bus, "snapshots", { partition, offset: from }))?.timestamp ?? Date.now());
}

/** Whether the stage that reads the topic has dealt with these ranges of it. */
export async function hasPassed(bus: Bus, topic: "items" | "changes", ranges: OffsetRange[]): Promise<boolean> {
  const committed = await bus.admin.committedOffsets(topic, TOPICS[topic].reader);
  return ranges.every(({ partition, from, to }) => (committed.get(partition) ?? from) >= to);
}
