import { recordDeadLetters } from "../../db/dead-letters/record.ts";
import { messageOf, sortError } from "../../infra/runtime/errors.ts";
import { patiently } from "../../infra/runtime/patience.ts";
import type { Service } from "../../infra/runtime/service.ts";
import { type Reader, STAGES } from "../../schemas/stages.ts";
import { type IncomingRecord, sourceIdOfKey, TOPICS } from "../../schemas/topics.ts";
import type { Context } from "./context.ts";

export interface StageOptions {
  stage: Reader;
  concurrency?: number;
  /** Gets each partition's records in order, perhaps more than once, so its effects must be idempotent. */
  handle(records: IncomingRecord[], signal: AbortSignal): Promise<void>;
}

export interface Rejection {
  record: IncomingRecord;
  error: string;
  /** The source whose tenant may see it, if the key is not to be trusted. Null keeps it for the operator. */
  owner?: number | null;
}

/** For a stage that can tell a bad record from the rest of its batch by itself. */
export async function deadLetter({ db, log, metrics }: Context, stage: Reader, rejections: Rejection[]): Promise<void> {
  const { topic } = STAGES[stage];
  const letters = rejections.map(({ record, error, owner }) => {
    const keyed = TOPICS[topic].bySource ? sourceIdOfKey(record.key) : undefined;
    const sourceId = owner === undefined ? keyed : owner;
    return { stage, error, record: { ...record, topic }, payload: record.value, ...(sourceId && { sourceId }) };
  });
  await recordDeadLetters(db, letters);
  for (const { record, error, sourceId } of letters) {
    log.warn({ source: sourceId, partition: record.partition, offset: record.offset }, `Dead letter: ${error}`);
    metrics.deadLetters.inc({ stage });
  }
}

/**
 * Consumes a stage's topic. It waits while a dependency is away, and halves a batch that fails for any
 * other reason until the bad records stand alone and become dead letters.
 */
export function startStage(context: Context, { stage, concurrency = 4, handle }: StageOptions): Service {
  const { log, metrics } = context;

  async function settle(records: IncomingRecord[], signal: AbortSignal): Promise<void> {
    try {
      await patiently(log, signal, () => handle(records, signal));
    } catch (error) {
      // A failure during shutdown says nothing about the record.
      if (signal.aborted || sortError(error) !== "dead-letter") throw error;
      if (records.length === 1) {
        const rejections = records.map((record) => ({ record, error: messageOf(error) }));
        return patiently(log, signal, () => deadLetter(context, stage, rejections));
      }
      const middle = records.length >> 1;
      await settle(records.slice(0, middle), signal);
      await settle(records.slice(middle), signal);
    }
  }

  return context.bus.consume(context, {
    topic: STAGES[stage].topic,
    group: stage,
    concurrency,
    async handle(records, signal) {
      await settle(records, signal);
      metrics.records.inc({ stage }, records.length);
    },
  });
}
