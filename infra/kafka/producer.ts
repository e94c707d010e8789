import kafkajs, { type Cluster, type ICustomPartitioner } from "kafkajs";
import {
  MAX_RECORD_BYTES,
  type OutgoingRecord,
  payloadBytes,
  sourceIdOfKey,
  TOPICS,
  type Topic,
} from "../../schemas/topics.ts";
import { createBatcher } from "../runtime/batcher.ts";
import { Unavailable } from "../runtime/errors.ts";
import { pause } from "../runtime/patience.ts";
import type { Client } from "./client.ts";
import { openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";
import { leadersOf } from "./fetch.ts";
import { produceBatches } from "./patches/produce-request.ts";
import { recordBatch, sizeAlone } from "./record-batch.ts";

export interface Producer {
  /** Resolves once the broker has acknowledged every record. After a failure, some may be in the log all the same. */
  send(records: OutgoingRecord[]): Promise<void>;
  close(): Promise<void>;
}

// A broker refuses a batch that is over the topic's limit, and a consumer must take a batch whole.
const REQUEST_BYTES = 2_000_000;
const RECORD_OVERHEAD_BYTES = 100;
// Long enough to ride out a new topic, a new leader or a stale connection. Callers wait out anything longer.
const RETRY_WAITS_MS = [20, 100, 400];

const bySourceId: ICustomPartitioner =
  () =>
  ({ message, partitionMetadata }) =>
    (sourceIdOfKey(String(message.key)) ?? 0) % partitionMetadata.length;

const sizeOf = (record: OutgoingRecord) => RECORD_OVERHEAD_BYTES + record.key.length * 3 + payloadBytes(record);

const isTooLarge = (record: OutgoingRecord) => sizeOf(record) > REQUEST_BYTES && sizeAlone(record) > MAX_RECORD_BYTES;

function* inRequests(records: OutgoingRecord[]): Generator<OutgoingRecord[]> {
  let request: OutgoingRecord[] = [];
  let bytes = 0;
  for (const record of records) {
    const size = sizeOf(record);
    if (request.length > 0 && bytes + size > REQUEST_BYTES) {
      yield request;
      request = [];
      bytes = 0;
    }
    request.push(record);
    bytes += size;
  }
  if (request.length > 0) yield request;
}

async function produce(
  cluster: Cluster,
  topic: string,
  records: OutgoingRecord[],
  partitionOf: ReturnType<ICustomPartitioner>,
): Promise<void> {
  await cluster.addTargetTopic(topic);
  await cluster.refreshMetadataIfNecessary();
  const partitionMetadata = cluster.findTopicPartitionMetadata(topic);
  const byPartition = new Map<number, OutgoingRecord[]>();
  for (const message of records) {
    const partition = partitionOf({ topic, partitionMetadata, message });
    const batch = byPartition.get(partition) ?? [];
    byPartition.set(partition, batch);
    batch.push(message);
  }
  const leaders = await leadersOf(cluster, topic, [...byPartition.keys()]);
  await Promise.all(
    leaders.map(async ([nodeId, partitions]) => {
      const batches = partitions.map((partition) => ({
        partition,
        batch: recordBatch(byPartition.get(partition) ?? [], Date.now()),
      }));
      await produceBatches(await cluster.findBroker({ nodeId }), topic, batches);
    }),
  );
}

/** One request is in flight at a time, so records reach the log in the order they were given. */
export function createProducer(client: Client, topic: Topic): Producer {
  const connection = lazyConnection(() => openCluster(client));
  const partitionOf = (TOPICS[topic].bySource ? bySourceId : kafkajs.Partitioners.DefaultPartitioner)();

  async function request(records: OutgoingRecord[], failures = 0): Promise<void> {
    try {
      await connection.use((cluster) => produce(cluster, client.topicName(topic), records, partitionOf));
    } catch (error) {
      const wait = RETRY_WAITS_MS[failures];
      if (!(error instanceof Unavailable) || wait === undefined) throw error;
      await pause(wait);
      await request(records, failures + 1);
    }
  }

  const enqueue = createBatcher<OutgoingRecord[]>(async (sends) => {
    for (const records of inRequests(sends.flat())) await request(records);
  });
  return {
    async send(records) {
      // The broker's refusal would fail the sends that share the request too, and be held against their records.
      if (records.some(isTooLarge))
        throw new Error(`freshet refused the record: it has over ${MAX_RECORD_BYTES} bytes`);
      if (records.length > 0) await enqueue(records);
    },
    close: connection.close,
  };
}
