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

/** Partitions' records, merged by their time. */
export async function* mergedByTime(partitions: AsyncIterable<IncomingRecord[]>[]): AsyncGenerator<IncomingRecord> {
  const streams = partitions.map(async function* (batches): AsyncGenerator<IncomingRecord, void> {
    for await (const records of batches) yield* records;
  });
  const heads = await Promise.all(streams.map(async (stream) => ({ stream, record: (await stream.next()).value })));
  for (;;) {
    let first: (typeof heads)[number] | undefined;
    for (const head of heads) {
      if (head.record && (!first?.record || head.record.timestamp < first.record.timestamp)) first = head;
    }
    if (!first?.record) return;
    yield first.record;
    first.record = (await first.stream.next()).value;
  }
}

/** The time before which a partition has nothing left. */
export async function oldestSnapshotTime(bus: Bus, held: OffsetRange): Promise<Date> {
  return new Date((await bus.firstTimestamp("snapshots", held)) ?? Date.now());
}

/** Where a stage will go on reading, by partition. */
export const offsetsOf = (bus: Bus, stage: Reader) => bus.admin.committedOffsets(STAGES[stage].topic, stage);

/** Whether a stage has dealt with these ranges of its topic. */
export async function hasPassed(bus: Bus, stage: Reader, ranges: OffsetRange[]): Promise<boolean> {
  const committed = await offsetsOf(bus, stage);
  return ranges.every(({ partition, from, to }) => (committed.get(partition) ?? from) >= to);
}
