import type { Bus, OffsetRange } from "../../../../infra/kafka/bus.ts";
import type { Logger } from "../../../../infra/runtime/log.ts";
import { patiently, pause } from "../../../../infra/runtime/patience.ts";
import type { IncomingRecord, Topic } from "../../../../schemas/topics.ts";

/** For each partition, the next offset to read. One that is absent is read from its beginning. */
export type Positions = Map<number, number>;

const POLL_MS = 300;

async function* recordsIn(bus: Bus, topic: Topic, range: OffsetRange): AsyncGenerator<IncomingRecord, void> {
  for await (const records of bus.read(topic, range)) yield* records;
}

/** The ranges' records, merged by their time. */
export async function* merged(bus: Bus, topic: Topic, ranges: OffsetRange[]): AsyncGenerator<IncomingRecord> {
  const streams = ranges.map((range) => recordsIn(bus, topic, range));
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

/** Hands over each record from the positions on, until `take` returns false or, without `follow`, the topic ends. */
export async function readFrom(
  bus: Bus,
  topic: Topic,
  positions: Positions,
  { follow, log }: { follow: boolean; log: Logger },
  take: (record: IncomingRecord) => Promise<boolean>,
): Promise<void> {
  async function catchUp(): Promise<boolean> {
    const ranges = (await bus.admin.ranges(topic)).map((range) => ({
      ...range,
      from: Math.max(range.from, positions.get(range.partition) ?? 0),
    }));
    for await (const record of merged(bus, topic, ranges)) {
      if (!(await take(record))) return false;
      positions.set(record.partition, record.offset + 1);
    }
    return true;
  }
  if (!follow) return void (await catchUp());
  while (await patiently(log, undefined, catchUp)) await pause(POLL_MS);
}
