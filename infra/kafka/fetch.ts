import kafkajs, { type Cluster } from "kafkajs";
import type { IncomingRecord } from "../../schemas/topics.ts";
import { toIncoming } from "./client.ts";
import { committedFrom, type FetchedPartition } from "./committed-records.ts";

export interface FetchRequest {
  topic: string;
  /** The broker that leads all of the partitions. */
  nodeId: string;
  /** Where to begin, by partition. */
  from: [partition: number, offset: number][];
  /** A broker returns one whole batch however small this is. */
  partitionBytes: number;
  /** How long the broker may wait for a record. */
  waitMs: number;
}

export interface Fetched {
  partition: number;
  records: IncomingRecord[];
  /** Where the next fetch begins. It passes what compaction removed and what transactions left behind. */
  next: number;
}

const NO_LEADER = "-1";
const READ_COMMITTED = 1;
const RESPONSE_BYTES = 16 * 1024 * 1024;

/** Gives the partitions by the id of the broker that leads them. */
export async function leadersOf(cluster: Cluster, topic: string, partitions: number[]): Promise<[string, number[]][]> {
  await cluster.addTargetTopic(topic);
  await cluster.refreshMetadataIfNecessary();
  if (Math.max(...partitions) >= cluster.findTopicPartitionMetadata(topic).length) await cluster.refreshMetadata();
  const leaders = Object.entries(cluster.findLeaderForPartitions(topic, partitions));
  // kafkajs leaves out a partition that it has no metadata for.
  const led = leaders.flatMap(([nodeId, own]) => (nodeId === NO_LEADER ? [] : own));
  if (led.length < partitions.length) throw new Error(`a partition of ${topic} has no leader`);
  return leaders;
}

/** Where a partition's log begins and ends. Any replica answers a fetch, but only the leader answers this. */
export async function heldByLeader(cluster: Cluster, topic: string, partition: number) {
  await cluster.refreshMetadata();
  async function edge(fromBeginning: boolean): Promise<number> {
    const [answer] = await cluster.fetchTopicsOffset([{ topic, partitions: [{ partition }], fromBeginning }]);
    const offset = Number(answer?.partitions[0]?.offset ?? -1);
    if (offset < 0) throw new Error(`partition ${partition} of ${topic} has no offsets`);
    return offset;
  }
  return { from: await edge(true), to: await edge(false) };
}

/**
 * One fetch from one broker. If an offset is outside its partition's log, it gives only that partition's number. A
 * client that is over its quota gets no partitions at all, and kafkajs holds its next request back.
 */
export async function fetchRecords(cluster: Cluster, request: FetchRequest): Promise<Fetched[] | { outside: number }> {
  const { topic, nodeId, from, partitionBytes: maxBytes, waitMs: maxWaitTime } = request;
  const broker = await cluster.findBroker({ nodeId });
  const partitions = from.map(([partition, offset]) => ({ partition, fetchOffset: String(offset), maxBytes }));
  let responses: { partitions: FetchedPartition[] }[];
  try {
    const limits = { maxWaitTime, maxBytes: RESPONSE_BYTES, isolationLevel: READ_COMMITTED };
    ({ responses } = await broker.fetch({ ...limits, topics: [{ topic, partitions }] }));
  } catch (error) {
    if (error instanceof kafkajs.KafkaJSOffsetOutOfRange) return { outside: error.partition };
    throw error;
  }
  const offsets = new Map(from);
  return responses
    .flatMap((response) => response.partitions)
    .map((data) => {
      const { partition } = data;
      const offset = offsets.get(partition) ?? 0;
      return {
        partition,
        records: committedFrom(offset, data).map((message) => toIncoming(partition, message)),
        next: data.messages.next ?? offset,
      };
    });
}
