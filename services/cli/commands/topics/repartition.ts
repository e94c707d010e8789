import { readCounters } from "../../../../db/items/counters.ts";
import { outboxState } from "../../../../db/items/relay.ts";
import { settlePartitions } from "../../../../db/topics/partitions.ts";
import type { Bus, OffsetRange } from "../../../../infra/kafka/bus.ts";
import { METADATA_AGE_MS } from "../../../../infra/kafka/cluster.ts";
import { pause } from "../../../../infra/runtime/patience.ts";
import type { Topic } from "../../../../schemas/topics.ts";
import { REFILLED_TOPICS, withStrays } from "../../../runtime/added-partitions.ts";
import { republish, type Stores, waitFor } from "./refill.ts";

async function untilRefilled({ db, bus }: Stores): Promise<void> {
  await waitFor(bus, "sink", async () => {
    const { repairs, sources, learned } = await outboxState(db);
    return !repairs && !sources && !learned;
  });
  // An item whose newest change was still unpublished is left to go the usual way.
  const { last_seq } = await readCounters(db);
  await waitFor(bus, "sink", async () => (await readCounters(db)).published_seq >= last_seq);
}

async function untilRead(bus: Bus, old: Map<Topic, OffsetRange[]>, seconds: number): Promise<void> {
  for (const deadline = Date.now() + seconds * 1000; ; await pause(1000)) {
    const behind = new Set<string>();
    for (const [topic, ranges] of old)
      for (const group of await bus.admin.groupsBehind(topic, ranges)) behind.add(group);
    behind.delete(bus.groupName("matcher"));
    if (behind.size === 0) return;
    if (Date.now() < deadline) continue;
    throw new Error(
      `These groups have not read the records that would be deleted: ${[...behind].join(", ")}. Nothing was changed. ` +
        "Let them catch up, or pass --force: they would then get each item's last event, and miss the earlier ones.",
    );
  }
}

/**
 * Publishes everything again, and then deletes what came before in each partition that has a stray. A tombstone in the
 * old partition would be cheaper, but it would tell every consumer to delete an item that is alive.
 */
export async function repartition(stores: Stores, { force, wait }: { force?: boolean; wait: number }) {
  const { db, bus } = stores;
  const counts = new Map<Topic, number>();
  for (const topic of REFILLED_TOPICS) counts.set(topic, (await bus.admin.ranges(topic)).length);
  // From here on, no producer goes by an earlier count.
  await pause(2 * METADATA_AGE_MS);
  const old = new Map<Topic, OffsetRange[]>();
  for (const topic of REFILLED_TOPICS) {
    const ranges = await withStrays(bus, topic, await bus.admin.ranges(topic));
    if (ranges.length > 0) old.set(topic, ranges);
  }

  let published = { sources: 0, items: 0 };
  if (old.size > 0) {
    if (!force) await untilRead(bus, old, wait);
    published = await republish(stores);
    await untilRefilled(stores);
  }
  for (const [topic, ranges] of old) {
    await bus.admin.deleteRecords(topic, new Map(ranges.map(({ partition, to }) => [partition, to])));
  }
  for (const [topic, count] of counts) await settlePartitions(db, bus.topicName(topic), count);
  return { ...published, topics: [...old.keys()].map(bus.topicName) };
}
