import { type Codec, createCodec } from "../../schemas/codec.ts";
import type { OutgoingRecord, Topic } from "../../schemas/topics.ts";
import type { Logger } from "../runtime/log.ts";
import type { Service, Supervisor } from "../runtime/service.ts";
import type { Settings } from "../runtime/settings/index.ts";
import { type Admin, createAdmin } from "./admin.ts";
import { createClient } from "./client.ts";
import { type Consumer, type ConsumerOptions, startConsumer } from "./consumer.ts";
import { createProducer, type Producer } from "./producer.ts";
import { createReader, type Reader } from "./reader.ts";
import { connectRegistry } from "./registry.ts";

export type { OffsetRange } from "./reader.ts";

/** freshet's topics. Every call throws `Unavailable` while Kafka is away, and works again when it is back. */
export interface Bus {
  codec: Codec;
  admin: Admin;
  topicName(topic: Topic): string;
  groupName(service: string): string;
  /** Calls that overlap share requests, and fail together. */
  send(topic: Topic, records: OutgoingRecord[]): Promise<void>;
  read: Reader["read"];
  consume(supervisor: Supervisor, options: ConsumerOptions): Service;
  /** Whether each running consumer is a member of its group. */
  isConsuming(): boolean;
  close(): Promise<void>;
}

export async function openBus(settings: Settings, log: Logger): Promise<Bus> {
  const client = createClient(settings, log);
  const codec = createCodec(await connectRegistry(settings));
  const admin = createAdmin(client, settings);
  const reader = createReader(client);
  const producers = new Map<Topic, Producer>();
  const consumers = new Set<Consumer>();

  return {
    codec,
    admin,
    topicName: client.topicName,
    groupName: client.groupName,
    read: reader.read,
    send(topic, records) {
      const producer = producers.get(topic) ?? createProducer(client, topic);
      producers.set(topic, producer);
      return producer.send(records);
    },
    consume(supervisor, options) {
      const consumer = startConsumer(client, supervisor, options);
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
      await Promise.all([admin, reader, ...producers.values()].map((part) => part.close()));
    },
  };
}
