import { once } from "node:events";
import type { EachBatchPayload } from "kafkajs";
import type { IncomingRecord, Topic } from "../../schemas/topics.ts";
import { Misconfigured } from "../runtime/errors.ts";
import { startLoop } from "../runtime/loop.ts";
import type { Service, Supervisor } from "../runtime/service.ts";
import { type Client, toIncoming } from "./client.ts";
import { rootCause, sortKafkaError } from "./errors.ts";
import { OffsetOutsideLog } from "./kafkajs-internals.ts";

export interface ConsumerOptions {
  topic: Topic;
  /** Without the prefix. */
  group: string;
  /** How many partitions' batches may be handled at once. */
  concurrency: number;
  /** Gets one partition's records in order. Their offsets are committed once it resolves. */
  handle(records: IncomingRecord[], signal: AbortSignal): Promise<void>;
}

export interface Consumer extends Service {
  isJoined(): boolean;
}

// The broker's floor is 6 s. This is how long a killed member's partitions stay unread.
const SESSION_TIMEOUT_MS = 8000;
const HEARTBEAT_MS = 1500;
// Stopping waits for the fetch under way, and an idle consumer makes one fetch in this time.
const FETCH_WAIT_MS = 2000;

function explain(error: unknown, topic: string, group: string, stage: string): Error {
  const cause = rootCause(error);
  if (!(cause instanceof OffsetOutsideLog)) return sortKafkaError(error);
  return new Misconfigured(
    `The offset of group ${group} in partition ${cause.partition} of ${topic} is outside the log: records were ` +
      "deleted before they were read, or the topic was made anew. To accept the loss and go on from the oldest " +
      `record that is left, run \`freshet topics reset ${stage}\`.`,
  );
}

/** Joins the group, and joins it again after any crash that a person need not look at. */
export function startConsumer(client: Client, supervisor: Supervisor, options: ConsumerOptions): Consumer {
  const topic = client.topicName(options.topic);
  const groupId = client.groupName(options.group);
  let joined = false;

  async function eachBatch({ batch, heartbeat }: EachBatchPayload, signal: AbortSignal): Promise<void> {
    // kafkajs has no background heartbeat. It notices a lost membership at the commit.
    const timer = setInterval(() => heartbeat().catch(() => undefined), HEARTBEAT_MS);
    const records = batch.messages.map((message) => toIncoming(batch.partition, message));
    await options.handle(records, signal).finally(() => clearInterval(timer));
  }

  async function belong(stopping: AbortSignal): Promise<void> {
    const consumer = client.kafka.consumer({
      groupId,
      sessionTimeout: SESSION_TIMEOUT_MS,
      heartbeatInterval: HEARTBEAT_MS,
      rebalanceTimeout: 20_000,
      maxWaitTimeInMs: FETCH_WAIT_MS,
      maxBytesPerPartition: 2 * 1024 * 1024,
      maxBytes: 16 * 1024 * 1024,
      allowAutoTopicCreation: false,
      retry: { retries: 4, restartOnFailure: async () => false },
    });
    const ended = new AbortController();
    const end = () => ended.abort();
    stopping.addEventListener("abort", end);
    consumer.on(consumer.events.CRASH, ({ payload }) => ended.abort(payload.error));
    consumer.on(consumer.events.GROUP_JOIN, () => {
      joined = true;
    });
    try {
      await consumer.connect();
      await consumer.subscribe({ topic, fromBeginning: true });
      await consumer.run({
        partitionsConsumedConcurrently: options.concurrency,
        eachBatch: (payload) =>
          eachBatch(payload, ended.signal).catch((error) => {
            ended.abort(error);
            throw Object.assign(new Error("The batch was abandoned"), { retriable: false });
          }),
      });
      if (!ended.signal.aborted) await once(ended.signal, "abort");
      if (!stopping.aborted) throw ended.signal.reason;
    } catch (error) {
      throw explain(error, topic, groupId, options.group);
    } finally {
      joined = false;
      stopping.removeEventListener("abort", end);
      await consumer.disconnect().catch(() => undefined);
    }
  }

  return { stop: startLoop(supervisor, { idleMs: 1000, step: belong }).stop, isJoined: () => joined };
}
