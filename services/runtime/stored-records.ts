import type { Bus, OffsetRange } from "../../infra/kafka/bus.ts";
import type { Position } from "../../schemas/records.ts";
import { type Reader, STAGES } from "../../schemas/stages.ts";
import type { IncomingRecord, Topic } from "../../schemas/topics.ts";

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

/** Where a stage will go on reading, by partition. */
export const offsetsOf = (bus: Bus, stage: Reader) => bus.admin.committedOffsets(STAGES[stage].topic, stage);

/** Whether a stage has dealt with these ranges of its topic. */
export async function hasPassed(bus: Bus, stage: Reader, ranges: OffsetRange[]): Promise<boolean> {
  const committed = await offsetsOf(bus, stage);
  return ranges.every(({ partition, from, to }) => (committed.get(partition) ?? from) >= to);
}
