import { hostname } from "node:os";
import kafkajs, { type Kafka, type KafkaMessage } from "kafkajs";
import type { IncomingRecord, Topic } from "../../schemas/topics.ts";
import type { Logger } from "../runtime/log.ts";
import { requireSetting, type Settings } from "../runtime/settings/index.ts";
import "./compression.ts";
import "./patches/index.ts";
import { saslOptions } from "./sasl.ts";
import { secureContextFor } from "./tls.ts";

/** The overflow topic holds no records of its own, only parts of those that are too large for a compacted topic. */
export type StoredTopic = Topic | "overflow";

export interface Client {
  kafka: Kafka;
  log: Logger;
  sessionTimeoutMs: number;
  topicName(topic: StoredTopic): string;
  groupName(service: string): string;
}

export function createClient(settings: Settings, log: Logger): Client {
  const sasl = saslOptions(settings);
  const secureContext = secureContextFor(settings, "KAFKA");
  // A password crosses the network in the clear only if the operator says so.
  const usesTls = settings.KAFKA_TLS ?? Boolean(sasl || secureContext);
  const kafka = new kafkajs.Kafka({
    clientId: `freshet-${hostname()}-${process.pid}`,
    brokers: requireSetting(settings, "KAFKA_BROKERS"),
    ssl: usesTls && { secureContext },
    sasl,
    connectionTimeout: 5000,
    // patches/silent-socket.ts enforces this, as a limit on silence.
    requestTimeout: 10_000,
    enforceRequestTimeout: false,
    // Callers wait out an outage themselves, and can be stopped meanwhile; kafkajs's own retries cannot.
    retry: { retries: 3, initialRetryTime: 50, maxRetryTime: 500 },
    // kafkajs logs errors that it recovers from. Those that matter reach the caller.
    logLevel: log.isLevelEnabled("debug") ? kafkajs.logLevel.INFO : kafkajs.logLevel.NOTHING,
    logCreator: () => (entry) => log.debug({ kafkajs: entry.namespace, error: entry.log.error }, entry.log.message),
  });
  const prefixed = (name: string) => settings.FRESHET_TOPIC_PREFIX + name;
  const sessionTimeoutMs = settings.KAFKA_SESSION_TIMEOUT_SECONDS * 1000;
  return { kafka, log, sessionTimeoutMs, topicName: prefixed, groupName: prefixed };
}

export function toIncoming(partition: number, message: KafkaMessage): IncomingRecord {
  const headers: Record<string, Buffer> = {};
  for (const name in message.headers) {
    const value = message.headers[name];
    const last = Array.isArray(value) ? value.at(-1) : value;
    if (Buffer.isBuffer(last)) headers[name] = last;
  }
  return {
    partition,
    offset: Number(message.offset),
    timestamp: Number(message.timestamp),
    key: message.key?.toString() ?? null,
    value: message.value,
    headers,
  };
}
