import kafkajs, { type ICustomPartitioner } from "kafkajs";
import { type OutgoingRecord, TOPICS, type Topic } from "../../schemas/topics.ts";
import { createBatcher } from "../runtime/batcher.ts";
import type { Client } from "./client.ts";
import { lazyConnection } from "./connection.ts";

export interface Producer {
  /** Resolves once the broker has acknowledged every record. After a failure, some may be in the log all the same. */
  send(records: OutgoingRecord[]): Promise<void>;
  close(): Promise<void>;
}

// kafkajs never splits a batch, and a broker refuses one that is over the topic's limit. Its encoder also doubles its
// buffers as it goes, so small requests are quicker than large ones.
const REQUEST_BYTES = 2_000_000;
const RECORD_OVERHEAD_BYTES = 100;

const bySourceId: ICustomPartitioner =
  () =>
  ({ message, partitionMetadata }) =>
    (Number.parseInt(String(message.key), 10) || 0) % partitionMetadata.length;

function sizeOf({ key, value, headers }: OutgoingRecord): number {
  let bytes = RECORD_OVERHEAD_BYTES + key.length * 3 + (value?.length ?? 0);
  for (const name in headers) bytes += headers[name]?.length ?? 0;
  return bytes;
}

export function* inRequests(records: OutgoingRecord[]): Generator<OutgoingRecord[]> {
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

/** One request is in flight at a time, so records reach the log in the order they were given. */
export function createProducer(client: Client, topic: Topic): Producer {
  const connection = lazyConnection(() =>
    client.kafka.producer({
      idempotent: false,
      allowAutoTopicCreation: false,
      createPartitioner: TOPICS[topic].bySource ? bySourceId : kafkajs.Partitioners.DefaultPartitioner,
    }),
  );
  const enqueue = createBatcher<OutgoingRecord[]>(async (sends) => {
    for (const messages of inRequests(sends.flat())) {
      await connection.use((producer) =>
        producer.send({ topic: client.topicName(topic), messages, acks: -1, timeout: 10_000 }),
      );
    }
  });
  return { send: async (records) => (records.length > 0 ? enqueue(records) : undefined), close: connection.close };
}
