import type { Piscina } from "piscina";
import { refusedOffsets } from "../../../db/dead-letters/refused-snapshots.ts";
import { type Replay, saveReadingStep } from "../../../db/replay/replays.ts";
import { loadSourcesToReplay, saveReplayBatch } from "../../../db/replay/results.ts";
import type { OffsetRange } from "../../../infra/kafka/bus.ts";
import { sortError } from "../../../infra/runtime/errors.ts";
import type { IncomingRecord } from "../../../schemas/topics.ts";
import type { Context } from "../../runtime/context.ts";
import { oldestSnapshotTime } from "../../runtime/stored-records.ts";
import type { PlacedSnapshot } from "../diff.ts";
import type { RereadResult, RereadTask } from "./reread.ts";

export interface ReadingJob {
  context: Context;
  pool: Piscina<RereadTask, RereadResult>;
  replay: Replay;
  signal: AbortSignal;
}

/** One partition is parsed while another waits for Kafka or the database. */
export const LANES = 3;

async function decodeAll({ context, replay }: ReadingJob, records: IncomingRecord[]): Promise<PlacedSnapshot[]> {
  const named = replay.source_ids && new Set(replay.source_ids);
  const placed: PlacedSnapshot[] = [];
  for (const { key, value, partition, offset } of records) {
    if (!value || (named && !named.has(Number(key)))) continue;
    try {
      placed.push({ snapshot: await context.bus.codec.decode("snapshot", value), position: { partition, offset } });
    } catch (error) {
      // A record that is no snapshot at all is already a dead letter.
      if (sortError(error) !== "dead-letter") throw error;
    }
  }
  return placed;
}

/** Reads one fetch's worth of records, saving each task's results together with the place that they reach. */
async function readRecords(job: ReadingJob, index: number, records: IncomingRecord[], end: number): Promise<void> {
  const { context, pool, replay, signal } = job;
  const { db } = context;
  let pending = await decodeAll(job, records);
  do {
    signal.throwIfAborted();
    const sources = await loadSourcesToReplay(db, replay, [
      ...new Set(pending.map(({ snapshot }) => snapshot.source_id)),
    ]);
    const covered = new Set(sources.map(({ id }) => id));
    const snapshots = pending.filter(({ snapshot }) => covered.has(snapshot.source_id));
    const offsets = snapshots.map(({ position }) => position.offset);
    const refused = await refusedOffsets(db, records[0]?.partition ?? 0, offsets);
    const batch = await pool.run({ snapshots, sources, refused });
    pending = snapshots.slice(batch.done);
    const next = pending[0]?.position.offset ?? end;
    await db.transaction(async (tx) => {
      await saveReplayBatch(tx, replay.id, batch);
      await saveReadingStep(tx, replay, { index, next, snapshots: batch.read, unreadable: batch.unreadable });
    });
  } while (pending.length > 0);
}

async function readRange(job: ReadingJob, index: number, { partition, from, to }: OffsetRange): Promise<void> {
  const { db, bus } = job.context;
  for (let next = from; next < to; ) {
    for await (const records of bus.read("snapshots", { partition, from: next, to })) {
      next = (records.at(-1)?.offset ?? next) + 1;
      await readRecords(job, index, records, next);
    }
    if (next >= to) return;
    // Retention has overtaken the replay.
    const held = (await bus.admin.ranges("snapshots")).find((range) => range.partition === partition);
    next = held && held.from > next ? Math.min(held.from, to) : to;
    const agedOutBefore = held && (await oldestSnapshotTime(bus, held));
    await saveReadingStep(db, job.replay, { index, next, agedOutBefore });
  }
}

/** Reads what is left of the replay's ranges. If one lane fails the others stop, so none is still writing afterwards. */
export async function readRanges(job: ReadingJob): Promise<void> {
  const waiting = job.replay.ranges.entries();
  const failure = new AbortController();
  const signal = AbortSignal.any([job.signal, failure.signal]);
  async function lane(): Promise<void> {
    for (const [index, range] of waiting) await readRange({ ...job, signal }, index, range);
  }
  await Promise.all(Array.from({ length: LANES }, () => lane().catch((error) => failure.abort(error))));
  failure.signal.throwIfAborted();
}
