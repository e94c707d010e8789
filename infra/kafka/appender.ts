import kafkajs, { type Cluster, type ICustomPartitioner } from "kafkajs";
import type { Position } from "../../schemas/records.ts";
import { type OutgoingRecord, sourceIdOfKey, TOPICS } from "../../schemas/topics.ts";
import { messageOf, Unavailable } from "../runtime/errors.ts";
import { pause } from "../runtime/patience.ts";
import type { Client, StoredTopic } from "./client.ts";
import { openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";
import { TooLarge } from "./errors.ts";
import { leadersOf } from "./fetch.ts";
import { produceBatches } from "./patches/produce-request.ts";
import { recordBatch } from "./record-batch.ts";

/** Kafka's default limit is a little above this, and so is that of Event Hubs. */
export const USUAL_LIMIT_BYTES = 1_000_000;

export interface Appender {
  /**
   * One request to each leader, and where the first record now lies. After a failure, some may be in the log all the
   * same. `encode` makes one partition's batch.
   */
  append(records: OutgoingRecord[], encode?: (records: OutgoingRecord[]) => Buffer): Promise<Position>;
  close(): Promise<void>;
}

// Long enough to ride out a new topic, a new leader or a stale connection. Callers wait out anything longer.
const RETRY_WAITS_MS = [20, 100, 400];
const HUNG_UP = /closed connection|ECONNRESET|EPIPE/i;

/** The partition of a key of a topic that is `bySource`. */
export const partitionBySource = (key: string | null, partitions: number) => (sourceIdOfKey(key) ?? 0) % partitions;

function partitionerOf(topic: StoredTopic): ReturnType<ICustomPartitioner> {
  if (topic === "overflow") return () => 0;
  if (!TOPICS[topic].bySource) return kafkajs.Partitioners.DefaultPartitioner();
  return ({ message, partitionMetadata }) => partitionBySource(String(message.key), partitionMetadata.length);
}

export function createAppender(client: Client, stored: StoredTopic): Appender {
  const connection = lazyConnection(() => openCluster(client));
  const topic = client.topicName(stored);
  const partitionOf = partitionerOf(stored);

  async function byPartition(cluster: Cluster, records: OutgoingRecord[]): Promise<Map<number, OutgoingRecord[]>> {
    await cluster.addTargetTopic(topic);
    await cluster.refreshMetadataIfNecessary();
    const partitionMetadata = cluster.findTopicPartitionMetadata(topic);
    const placed = new Map<number, OutgoingRecord[]>();
    for (const message of records) {
      const partition = partitionOf({ topic, partitionMetadata, message });
      const batch = placed.get(partition) ?? [];
      placed.set(partition, batch);
      batch.push(message);
    }
    return placed;
  }

  return {
    async append(records, encode = (own) => recordBatch(own, Date.now())) {
      let largeHangUps = 0;
      async function attempt(cluster: Cluster): Promise<Position> {
        const placed = await byPartition(cluster, records);
        const [first = 0] = placed.keys();
        const leaders = await leadersOf(cluster, topic, [...placed.keys()]);
        const offsets = leaders.map(async ([nodeId, partitions]) => {
          const batches = partitions.map((partition) => ({ partition, batch: encode(placed.get(partition) ?? []) }));
          return produceBatches(await cluster.findBroker({ nodeId }), topic, batches).catch((error) => {
            const isLarge = batches.some(({ batch }) => batch.length > USUAL_LIMIT_BYTES);
            if (isLarge && HUNG_UP.test(messageOf(error))) largeHangUps++;
            throw error;
          });
        });
        const offset = (await Promise.all(offsets))[leaders.findIndex(([, partitions]) => partitions[0] === first)];
        return { partition: first, offset: offset ?? -1 };
      }

      for (let failures = 0; ; failures++) {
        try {
          return await connection.use(attempt);
        } catch (error) {
          // A broker that answers everything else has a limit on requests, and hangs up in place of saying so.
          if (largeHangUps > RETRY_WAITS_MS.length) throw new TooLarge("Kafka hangs up on a record of this size");
          const wait = RETRY_WAITS_MS[failures];
          if (!(error instanceof Unavailable) || wait === undefined) throw error;
          await pause(wait);
        }
      }
    },
    close: connection.close,
  };
}
