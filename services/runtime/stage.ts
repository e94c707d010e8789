import { isRefusedValue } from "../../db/database.ts";
import { advancePositions } from "../../db/topics/positions.ts";
import { messageOf, sortError } from "../../infra/runtime/errors.ts";
import { inHalves } from "../../infra/runtime/halving.ts";
import { patiently } from "../../infra/runtime/patience.ts";
import { type Service, watched } from "../../infra/runtime/service.ts";
import { PROVENANCE_HEADER } from "../../schemas/item-record.ts";
import { type Reader, STAGES } from "../../schemas/stages.ts";
import { type IncomingRecord, TOPICS } from "../../schemas/topics.ts";
import { faultOf } from "../../schemas/unreadable-record.ts";
import type { Context } from "./context.ts";
import { deadLetter } from "./dead-letters.ts";
import { noticeLoss } from "./topics/losses.ts";

export interface StageOptions {
  stage: Reader;
  concurrency?: number;
  /** Gets each partition's records in order, perhaps more than once, so its effects must be idempotent. */
  handle(records: IncomingRecord[], signal: AbortSignal): Promise<void>;
}

/** A record is to blame only for what can be shown: it cannot be decoded, or PostgreSQL refuses an outside producer's value. */
async function isSound(
  { bus }: Context,
  stage: Reader,
  { value, headers }: IncomingRecord,
  error: unknown,
): Promise<boolean> {
  const { topic } = STAGES[stage];
  if (topic === "items" && !headers[PROVENANCE_HEADER] && isRefusedValue(error)) return false;
  try {
    if (value) await bus.codec.decode(TOPICS[topic].schema, value);
    return true;
  } catch (failure) {
    if (sortError(failure) !== "dead-letter") throw failure;
    return false;
  }
}

/**
 * Consumes a stage's topic. It waits while a dependency is away, and halves a batch that fails for any
 * other reason until the bad records stand alone and become dead letters.
 */
export function startStage(context: Context, { stage, concurrency = 4, handle }: StageOptions): Service {
  const { log, metrics } = context;

  const attempt = (signal: AbortSignal, work: () => Promise<void>) =>
    watched(context, () => patiently(log, signal, work));

  const settle = (records: IncomingRecord[], signal: AbortSignal) =>
    inHalves(records, {
      signal,
      attempt: (some) => attempt(signal, () => handle(some, signal)),
      blame: (record, error) =>
        attempt(signal, async () => {
          const isFault = await isSound(context, stage, record, error);
          // Only the stack, since a database error also quotes the tenant's row.
          if (isFault) log.error({ stack: (error as Error).stack }, "Failed on a sound record");
          await deadLetter(context, stage, [{ record, error: messageOf(error), isFault }]);
        }),
    });

  return context.bus.consume(context, {
    topic: STAGES[stage].topic,
    group: stage,
    concurrency,
    onJoin: () => noticeLoss(context, stage),
    beforeCommit: (offsets) => advancePositions(context.db, stage, offsets),
    async handle(records, signal) {
      const unreadable = records.flatMap((record) => {
        const error = faultOf(record);
        return error === undefined ? [] : { record, error };
      });
      if (unreadable.length > 0) await attempt(signal, () => deadLetter(context, stage, unreadable));
      const readable = unreadable.length > 0 ? records.filter((record) => faultOf(record) === undefined) : records;
      await settle(readable, signal);
      metrics.records.inc({ stage }, records.length);
    },
  });
}
