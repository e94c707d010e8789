import type { Bus, OffsetRange } from "../../../../infra/kafka/bus.ts";
import type { Logger } from "../../../../infra/runtime/log.ts";
import { patiently, pause } from "../../../../infra/runtime/patience.ts";
import type { IncomingRecord, Topic } from "../../../../schemas/topics.ts";
import { mergedByTime } from "../../../runtime/stored-records.ts";

/** For each partition, the next offset to read. One that is absent is read from its beginning. */
export type Positions = Map<number, number>;

const POLL_MS = 300;

export const merged = (bus: Bus, topic: Topic, ranges: OffsetRange[]) =>
  mergedByTime(ranges.map((range) => bus.read(topic, range)));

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
