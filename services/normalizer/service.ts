import { clearMendedSources, noteRefusedSnapshots } from "../../db/dead-letters/refused-snapshots.ts";
import { openGaps } from "../../db/sources/gaps.ts";
import { loadSourcesToRead, saveReadings } from "../../db/sources/readings.ts";
import { allOf } from "../../infra/runtime/service.ts";
import { withThreads } from "../../infra/runtime/threads.ts";
import type { Snapshot } from "../../schemas/records.ts";
import type { IncomingRecord } from "../../schemas/topics.ts";
import type { Context, StartService } from "../runtime/context.ts";
import { deadLetter } from "../runtime/dead-letters.ts";
import { startErasureSweeper } from "../runtime/sources/erasure.ts";
import { startStage } from "../runtime/stage.ts";
import { unpack } from "./packed-records.ts";
import { createParserPool, type ParserPool, threadCount } from "./parser-pool.ts";
import { startReplayer } from "./replay/replayer.ts";

interface Pending {
  record: IncomingRecord;
  snapshot: Snapshot;
}

/** Publishes the diffs of the first snapshots, and returns those that are still to do. */
async function normalizeSome(context: Context, pool: ParserPool, pending: Pending[]): Promise<Pending[]> {
  const { db, bus } = context;
  const snapshots = pending.map(({ snapshot, record: { partition, offset } }) => ({
    snapshot,
    position: { partition, offset },
  }));
  const sources = await loadSourcesToRead(db, [...new Set(snapshots.map(({ snapshot }) => snapshot.source_id))]);
  const { done, readings, gaps, failures, ...result } = await pool.run({ snapshots, sources });

  await bus.send("items", unpack(result.records));
  const rejections = pending.flatMap(({ record, snapshot }, index) => {
    const failure = failures.get(index);
    return failure ? { record, source_id: snapshot.source_id, stamp: snapshot.observed_at, ...failure } : [];
  });
  await noteRefusedSnapshots(
    db,
    rejections.map(({ record: { partition, offset }, source_id, stamp }) => ({ partition, offset, source_id, stamp })),
  );
  await deadLetter(context, "normalizer", rejections);
  await clearMendedSources(
    db,
    [...readings].flatMap(([id, { error }]) => (error === null ? id : [])),
  );

  await openGaps(db, gaps);

  // Only now, with the records acknowledged, may their entries be remembered as seen.
  const saves = sources.flatMap((source) => {
    const reading = readings.get(source.id);
    return reading ? { source, reading } : [];
  });
  const saved = await saveReadings(db, saves);
  // Another normalizer saved first, so these diffs were made against fingerprints that no longer stand.
  const isStale = ({ snapshot }: Pending) => readings.has(snapshot.source_id) && !saved.has(snapshot.source_id);
  return pending.filter((one, index) => index >= done || isStale(one));
}

export const start: StartService = (context) => {
  const pool = createParserPool(context);
  const stage = startStage(context, {
    stage: "normalizer",
    concurrency: Math.max(4, threadCount(context)),
    async handle(records, signal) {
      let pending: Pending[] = [];
      for (const record of records) {
        if (record.value) pending.push({ record, snapshot: await context.bus.codec.decode("snapshot", record.value) });
      }
      while (pending.length > 0) {
        signal.throwIfAborted();
        pending = await normalizeSome(context, pool, pending);
      }
    },
  });
  return withThreads(allOf(stage, startReplayer(context), startErasureSweeper(context)), pool.destroy);
};
