import { faultsOfLastDay } from "../../db/dead-letters/faults.ts";
import { recordDeadLetters } from "../../db/dead-letters/record.ts";
import { Misconfigured } from "../../infra/runtime/errors.ts";
import { type Reader, STAGES } from "../../schemas/stages.ts";
import { type IncomingRecord, sourceIdOfKey, TOPICS } from "../../schemas/topics.ts";
import { isStageBroken } from "../domain/dead-letters/faults.ts";
import type { Context } from "./context.ts";

export interface Rejection {
  record: IncomingRecord;
  error: string;
  /** The source whose tenant may see it, if the key is not to be trusted. Null keeps it for the operator. */
  owner?: number | null;
  /** Nothing is known to be wrong with the record, so the stage may be to blame. */
  isFault?: boolean;
  /** For a snapshot, which the source's next one replaces. */
  stamp?: number;
}

async function stopIfBroken({ db, settings }: Context, stage: Reader, error: string): Promise<void> {
  const faults = await faultsOfLastDay(db, stage);
  if (!isStageBroken(faults, settings.FRESHET_STAGE_FAULTS)) return;
  throw new Misconfigured(
    `The ${stage} has stopped: it failed on ${faults.records} sound records within a day, so the fault is its own or ` +
      `the database's. The last error: ${error.replace(/\.$/, "")}. The other records wait in the topic. Once that is ` +
      `mended, start freshet and run \`freshet dead-letters retry --stage ${stage}\`. To go on regardless, raise ` +
      "FRESHET_STAGE_FAULTS.",
  );
}

/** Sets records aside. Throws `Misconfigured` once the stage has failed on too many that are sound. */
export async function deadLetter(context: Context, stage: Reader, rejections: Rejection[]): Promise<void> {
  const { db, log, metrics } = context;
  const { topic } = STAGES[stage];
  const letters = rejections.map(({ record, owner, ...reason }) => {
    const keyed = TOPICS[topic].bySource ? sourceIdOfKey(record.key) : undefined;
    const sourceId = owner === undefined ? keyed : owner;
    return { stage, ...reason, record: { ...record, topic }, payload: record.value, ...(sourceId && { sourceId }) };
  });
  await recordDeadLetters(db, letters);
  for (const { record, error, sourceId } of letters) {
    log.warn({ source: sourceId, partition: record.partition, offset: record.offset }, `Dead letter: ${error}`);
    metrics.deadLetters.inc({ stage });
  }
  const fault = rejections.findLast(({ isFault }) => isFault);
  if (fault) await stopIfBroken(context, stage, fault.error);
}
