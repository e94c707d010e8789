import type { Admin as KafkaAdmin } from "kafkajs";
import { TOPIC_NAMES, TOPICS, type Topic } from "../../schemas/topics.ts";
import { Misconfigured, messageOf } from "../runtime/errors.ts";
import type { Settings } from "../runtime/settings/index.ts";
import type { Client, StoredTopic } from "./client.ts";
import { coordinatorOf, openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";
import { isForbidden } from "./errors.ts";
import { describeLogDirs, type LogDir } from "./log-dirs.ts";
import type { OffsetRange } from "./reader.ts";
import { createTopicRequests } from "./topic-requests.ts";
import { createTopicSetup, type TopicSetup } from "./topic-setup.ts";

export interface Admin extends TopicSetup {
  deleteTopics(): Promise<void>;
  /** What each partition holds now. */
  ranges(topic: StoredTopic): Promise<OffsetRange[]>;
  /** The next offset that the group will read, for each partition in which it has committed one. */
  committedOffsets(topic: Topic, group: string): Promise<Map<number, number>>;
  /** For each partition, the offset of the first record appended at or after the time, or else the partition's end. */
  offsetsAt(topic: Topic, time: Date): Promise<Map<number, number>>;
  /** How many consumers the group has. */
  members(group: string): Promise<number>;
  /** Sets the next offset to read in some partitions. The group must have no members. */
  commitOffsets(topic: Topic, group: string, offsets: Map<number, number>): Promise<void>;
  /** The full names of the groups, among those that this user may see, that have yet to read some of the ranges. */
  groupsBehind(topic: Topic, ranges: OffsetRange[]): Promise<string[]>;
  /** Deletes the records before an offset in some partitions. */
  deleteRecords(topic: Topic, before: Map<number, number>): Promise<void>;
  logDirs(): Promise<LogDir[]>;
  close(): Promise<void>;
}

function byPartition(offsets: { partition: number; offset: string }[]): Map<number, number> {
  return new Map(
    offsets.filter(({ offset }) => Number(offset) >= 0).map((entry) => [entry.partition, Number(entry.offset)]),
  );
}

export function createAdmin(client: Client, settings: Settings): Admin {
  const { kafka, topicName, groupName } = client;
  const { use, close } = lazyConnection(() => kafka.admin());
  const cluster = lazyConnection(() => openCluster(client));
  const requests = createTopicRequests(use, cluster.use);
  const setup = createTopicSetup(client, settings, requests);
  /** kafkajs's admin client would not say why a group is refused. */
  const askOfGroup = <Result>(group: string, work: (admin: KafkaAdmin, groupId: string) => Promise<Result>) =>
    use((admin) => work(admin, groupName(group))).catch(async (error) => {
      if (!/find group coordinator/.test(messageOf(error))) throw error;
      await cluster.use(async (connected) => {
        await connected.refreshMetadataIfNecessary();
        await coordinatorOf(connected, groupName(group));
      });
      throw error;
    });
  return {
    ...setup,
    async deleteTopics() {
      const topics: StoredTopic[] = [
        ...TOPIC_NAMES,
        ...((await setup.stateOf("overflow")) ? (["overflow"] as const) : []),
      ];
      await use((admin) => admin.deleteTopics({ topics: topics.map(topicName) }));
    },
    ranges: (topic) =>
      use(async (admin) => {
        const offsets = await admin.fetchTopicOffsets(topicName(topic));
        return offsets
          .map(({ partition, low, high }) => ({ partition, from: Number(low), to: Number(high) }))
          .sort((a, b) => a.partition - b.partition);
      }),
    committedOffsets: (topic, group) =>
      askOfGroup(group, async (admin, groupId) => {
        const [offsets] = await admin.fetchOffsets({ groupId, topics: [topicName(topic)] });
        return byPartition(offsets?.partitions ?? []);
      }),
    offsetsAt: (topic, time) =>
      use(async (admin) => byPartition(await admin.fetchTopicOffsetsByTimestamp(topicName(topic), time.getTime()))),
    members: (group) =>
      askOfGroup(
        group,
        async (admin, groupId) => (await admin.describeGroups([groupId])).groups[0]?.members.length ?? 0,
      ),
    // kafkajs's own setOffsets joins the group and fetches, which fails when an offset is outside the log.
    commitOffsets: (topic, group, offsets) =>
      cluster.use(async (connected) => {
        const groupId = groupName(group);
        await connected.refreshMetadataIfNecessary();
        const coordinator = await coordinatorOf(connected, groupId);
        const partitions = [...offsets].map(([partition, offset]) => ({ partition, offset: String(offset) }));
        const topics = [{ topic: topicName(topic), partitions }];
        await coordinator.offsetCommit({ groupId, groupGenerationId: -1, memberId: "", topics });
      }),
    groupsBehind: (topic, ranges) =>
      use(async (admin) => {
        const behind: string[] = [];
        for (const { groupId } of (await admin.listGroups()).groups) {
          const [offsets] = await admin
            .fetchOffsets({ groupId, topics: [topicName(topic)] })
            .catch((error) => (isForbidden(error) ? [] : Promise.reject(error)));
          const next = byPartition(offsets?.partitions ?? []);
          if (next.size > 0 && ranges.some(({ partition, from, to }) => (next.get(partition) ?? from) < to))
            behind.push(groupId);
        }
        return behind;
      }),
    async deleteRecords(topic, before) {
      const name = topicName(topic);
      if (!TOPICS[topic].compacted) return requests.deleteRecords(name, before);
      // Kafka deletes only where the policy says `delete`, which would also let retention loose on the topic.
      const [refused] = await requests.update(name, { "retention.ms": "-1", "retention.bytes": "-1" });
      if (refused) throw new Misconfigured(`Kafka refused to set ${refused.config} of ${name}: ${refused.reason}`);
      try {
        await requests.update(name, { "cleanup.policy": "compact,delete" });
        await requests.deleteRecords(name, before);
      } finally {
        await requests.update(name, { "cleanup.policy": "compact" });
      }
    },
    logDirs: () => cluster.use(describeLogDirs),
    async close() {
      await Promise.all([close(), cluster.close()]);
    },
  };
}
