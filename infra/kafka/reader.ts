import kafkajs, { type Cluster } from "kafkajs";
import { type IncomingRecord, MAX_RECORD_BYTES, type Topic } from "../../schemas/topics.ts";
import { type Client, toIncoming } from "./client.ts";
import { openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";
import { FetchedBatch } from "./kafkajs-internals.ts";

/** Offsets `from` up to but not including `to`. */
export interface OffsetRange {
  partition: number;
  from: number;
  to: number;
}

export interface Reader {
  /** The records in the range, in batches, with no consumer group. It ends early where the log has lost them. */
  read(topic: Topic, range: OffsetRange): AsyncGenerator<IncomingRecord[]>;
  close(): Promise<void>;
}

const READ_COMMITTED = 1;
const FETCH_BYTES = MAX_RECORD_BYTES / 4;

async function fetchFrom(cluster: Cluster, topic: string, { partition, from, to }: OffsetRange) {
  await cluster.addTargetTopic(topic);
  await cluster.refreshMetadataIfNecessary();
  const [nodeId = ""] = Object.keys(cluster.findLeaderForPartitions(topic, [partition]));
  const broker = await cluster.findBroker({ nodeId });
  // A broker always returns one whole batch, so a look-up of one record need not ask for more.
  const maxBytes = to - from === 1 ? 1 : FETCH_BYTES;
  try {
    const { responses } = await broker.fetch({
      maxWaitTime: 500,
      isolationLevel: READ_COMMITTED,
      topics: [{ topic, partitions: [{ partition, fetchOffset: String(from), maxBytes }] }],
    });
    const data = responses[0].partitions[0];
    return { batch: new FetchedBatch(topic, String(from), data), end: Number(data.lastStableOffset) };
  } catch (error) {
    if (error instanceof kafkajs.KafkaJSOffsetOutOfRange) return undefined;
    throw error;
  }
}

export function createReader(client: Client): Reader {
  const connection = lazyConnection(() => openCluster(client));
  return {
    async *read(topic, { partition, from, to }) {
      for (let next = from; next < to; ) {
        const range = { partition, from: next, to };
        const fetched = await connection.use((cluster) => fetchFrom(cluster, client.topicName(topic), range));
        if (!fetched || next >= fetched.end) return;
        const { messages, messagesWithinOffset } = fetched.batch;
        const records = messages.map((message) => toIncoming(partition, message)).filter(({ offset }) => offset < to);
        if (records.length > 0) yield records;
        // Compaction can leave a batch with no records in it, which must be stepped over.
        next = Number(messagesWithinOffset.at(-1)?.offset ?? next) + 1;
      }
    },
    close: connection.close,
  };
}
