import { type Codec, createCodec } from "../../schemas/codec.ts";
import type { IncomingRecord, OutgoingRecord, Topic } from "../../schemas/topics.ts";
import type { Logger } from "../runtime/log.ts";
import type { Service, Supervisor } from "../runtime/service.ts";
import type { Settings } from "../runtime/settings/index.ts";
import { type Admin, createAdmin } from "./admin.ts";
import { createClient, type StoredTopic } from "./client.ts";
import { type Consumer, type ConsumerOptions, startConsumer } from "./consumer.ts";
import { createOverflow } from "./overflow.ts";
import { createProducer, type Producer } from "./producer.ts";
import { createReader, type OffsetRange } from "./reader.ts";
import { connectRegistry } from "./registry.ts";
import { assertSchemaIdsMatch } from "./registry-check.ts";
import { createJoiner } from "./whole-records.ts";

export type { OffsetRange } from "./reader.ts";

/** freshet's topics. Every call throws `Unavailable` while Kafka is away, and works again when it is back. */
export interface Bus {
  codec: Codec;
  admin: Admin;
  topicName(topic: StoredTopic): string;
  groupName(service: string): string;
  /** Calls that overlap share requests, and fail together. A record may be larger than the cluster allows. */
  send(topic: Topic, records: OutgoingRecord[]): Promise<void>;
  /** The records in the range, in batches, with no consumer group. It ends early where the log has lost them. */
  read(topic: Topic, range: OffsetRange): AsyncGenerator<IncomingRecord[]>;
  /** When the first thing in the range was appended, be it a record or a part of one. */
  firstTimestamp(topic: Topic, range: OffsetRange): Promise<number | undefined>;
  consume(supervisor: Supervisor, options: ConsumerOptions): Service;
  /** Whether each running consumer is a member of its group. */
  isConsuming(): boolean;
  close(): Promise<void>;
}

export async function openBus(settings: Settings, log: Logger): Promise<Bus> {
  const client = createClient(settings, log);
  const admin = createAdmin(client, settings);
  const reader = createReader(client);
  const overflow = createOverflow(client, admin, reader);
  const joined = createJoiner(client, admin, reader);
  async function* read(topic: Topic, range: OffsetRange): AsyncGenerator<IncomingRecord[]> {
    for await (const stored of reader.read(client.topicName(topic), range)) yield* joined(topic, stored);
  }
  // A start that is refused must leave nothing behind in the registry.
  const registry = await connectRegistry(settings, (found) =>
    assertSchemaIdsMatch({ admin, read, codec: createCodec(found) }).finally(() =>
      Promise.all([admin.close(), reader.close()]),
    ),
  );
  const codec = createCodec(registry);
  const producers = new Map<Topic, Producer>();
  const consumers = new Set<Consumer>();

  return {
    codec,
    admin,
    topicName: client.topicName,
    groupName: client.groupName,
    read,
    async firstTimestamp(topic, range) {
      // One record is the cheapest to ask for, but compaction may have removed the one at this offset.
      for (const to of [Math.min(range.from + 1, range.to), range.to]) {
        for await (const [record] of reader.read(client.topicName(topic), { ...range, to })) return record?.timestamp;
      }
      return undefined;
    },
    send(topic, records) {
      const producer = producers.get(topic) ?? createProducer(client, topic, { admin, codec, overflow });
      producers.set(topic, producer);
      return producer.send(records);
    },
    consume(supervisor, options) {
      const consumer = startConsumer(client, supervisor, {
        ...options,
        async handle(stored, signal) {
          for await (const records of joined(options.topic, stored)) await options.handle(records, signal);
        },
      });
      consumers.add(consumer);
      return {
        stop() {
          consumers.delete(consumer);
          return consumer.stop();
        },
      };
    },
    isConsuming: () => [...consumers].every((consumer) => consumer.isJoined()),
    async close() {
      await Promise.all([admin, reader, overflow, ...producers.values()].map((part) => part.close()));
    },
  };
}
