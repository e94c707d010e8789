import { settledPartitions, settlePartitions } from "../../db/topics/partitions.ts";
import { partitionBySource } from "../../infra/kafka/appender.ts";
import type { Bus, OffsetRange } from "../../infra/kafka/bus.ts";
import type { Topic } from "../../schemas/topics.ts";
import { TOPIC_NAMES, TOPICS } from "../../schemas/topics.ts";
import type { Context } from "./context.ts";

type Stores = Pick<Context, "db" | "bus">;

/** The compacted topics, all of which a refill publishes again. */
export const REFILLED_TOPICS = TOPIC_NAMES.filter((topic) => TOPICS[topic].compacted);

const SAMPLED_OFFSETS = 200;

/** Those of a topic's ranges that hold a record which belongs in another partition. */
export async function withStrays(bus: Bus, topic: Topic, ranges: OffsetRange[]): Promise<OffsetRange[]> {
  const found: OffsetRange[] = [];
  for (const range of ranges) {
    for await (const records of bus.read(topic, range)) {
      if (records.every(({ key }) => partitionBySource(key, ranges.length) === range.partition)) continue;
      found.push(range);
      break;
    }
  }
  return found;
}

/** Remembers the partitions of topics that are new to this database, judging any old ones by their oldest records. */
export async function notePartitions({ db, bus }: Stores, created: Topic[]): Promise<void> {
  const settled = await settledPartitions(db);
  for (const topic of REFILLED_TOPICS) {
    if (settled.has(bus.topicName(topic)) && !created.includes(topic)) continue;
    const ranges = await bus.admin.ranges(topic);
    const oldest = ranges.map((range) => ({ ...range, to: Math.min(range.to, range.from + SAMPLED_OFFSETS) }));
    const hasStrays = (await withStrays(bus, topic, oldest)).length > 0;
    await settlePartitions(db, bus.topicName(topic), hasStrays ? 0 : ranges.length);
  }
}

/** The topics that wait for `freshet topics repartition`. */
export async function topicsWithAddedPartitions({ db, bus }: Stores): Promise<Topic[]> {
  const settled = await settledPartitions(db);
  const states = await Promise.all(REFILLED_TOPICS.map((topic) => bus.admin.stateOf(topic)));
  return REFILLED_TOPICS.filter((topic, index) => {
    const [before, now] = [settled.get(bus.topicName(topic)), states[index]?.partitions];
    return before !== undefined && now !== undefined && before !== now;
  });
}
