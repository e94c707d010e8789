import { TOPIC_NAMES, type Topic } from "../../schemas/topics.ts";
import type { Settings } from "../runtime/settings/index.ts";
import type { Client } from "./client.ts";
import { lazyConnection } from "./connection.ts";
import type { OffsetRange } from "./reader.ts";
import { topicConfig } from "./topic-configs.ts";

export interface Admin {
  createMissingTopics(): Promise<void>;
  deleteTopics(): Promise<void>;
  /** What each partition holds now. */
  ranges(topic: Topic): Promise<OffsetRange[]>;
  /** The next offset that the group will read, for each partition in which it has committed one. */
  committedOffsets(topic: Topic, group: string): Promise<Map<number, number>>;
  /** For each partition, the offset of the first record appended at or after the time, or else the partition's end. */
  offsetsAt(topic: Topic, time: Date): Promise<Map<number, number>>;
  close(): Promise<void>;
}

function byPartition(offsets: { partition: number; offset: string }[]): Map<number, number> {
  return new Map(
    offsets.filter(({ offset }) => Number(offset) >= 0).map((entry) => [entry.partition, Number(entry.offset)]),
  );
}

export function createAdmin({ kafka, topicName, groupName }: Client, settings: Settings): Admin {
  const { use, close } = lazyConnection(() => kafka.admin());
  return {
    createMissingTopics: () =>
      use(async (admin) => {
        const existing = new Set(await admin.listTopics());
        const missing = TOPIC_NAMES.filter((topic) => !existing.has(topicName(topic)));
        if (missing.length === 0) return;
        const replicas = settings.FRESHET_REPLICATION ?? Math.min((await admin.describeCluster()).brokers.length, 3);
        const durability = { "min.insync.replicas": String(Math.max(replicas - 1, 1)) };
        await admin.createTopics({
          timeout: 30_000,
          topics: missing.map((topic) => ({
            topic: topicName(topic),
            numPartitions: settings.FRESHET_PARTITIONS,
            replicationFactor: replicas,
            configEntries: Object.entries({ ...topicConfig(topic, settings), ...durability }).map(([name, value]) => ({
              name,
              value,
            })),
          })),
        });
      }),
    deleteTopics: () => use((admin) => admin.deleteTopics({ topics: TOPIC_NAMES.map(topicName) })),
    ranges: (topic) =>
      use(async (admin) => {
        const offsets = await admin.fetchTopicOffsets(topicName(topic));
        return offsets
          .map(({ partition, low, high }) => ({ partition, from: Number(low), to: Number(high) }))
          .sort((a, b) => a.partition - b.partition);
      }),
    committedOffsets: (topic, group) =>
      use(async (admin) => {
        const [offsets] = await admin.fetchOffsets({ groupId: groupName(group), topics: [topicName(topic)] });
        return byPartition(offsets?.partitions ?? []);
      }),
    offsetsAt: (topic, time) =>
      use(async (admin) => byPartition(await admin.fetchTopicOffsetsByTimestamp(topicName(topic), time.getTime()))),
    close,
  };
}
