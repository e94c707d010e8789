import type { Piscina } from "piscina";
import { refusedOffsets } from "../../../db/dead-letters/refused-snapshots.ts";
import { type Replay, saveAgedOut, saveReadingStep } from "../../../db/replay/replays.ts";
import { loadSourcesToReplay, saveReplayBatch } from "../../../db/replay/results.ts";
import type { OffsetRange } from "../../../infra/kafka/bus.ts";
import { sortError } from "../../../infra/runtime/errors.ts";
import type { IncomingRecord } from "../../../schemas/topics.ts";
import type { Context } from "../../runtime/context.ts";
import { mergedByTime, oldestSnapshotTime } from "../../runtime/stored-records.ts";
import type { PlacedSnapshot } from "../diff.ts";
import type { RereadResult, RereadTask } from "./reread.ts";
import { inWindows, type Window } from "./windows.ts";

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

/** Reads some of one partition's records, saving each task's results together with the place that they reach. */
async function readRecords(job: ReadingJob, partition: number, records: IncomingRecord[]): Promise<void> {
  const { context, pool, replay, signal } = job;
  const index = replay.ranges.findIndex((range) => range.partition === partition);
  const end = (records.at(-1)?.offset ?? 0) + 1;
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
    const refused = await refusedOffsets(db, partition, offsets);
    const batch = await pool.run({ snapshots, sources, refused });
    pending = snapshots.slice(batch.done);
    const next = pending[0]?.position.offset ?? end;
    await db.transaction(async (tx) => {
      await saveReplayBatch(tx, replay.id, batch);
      await saveReadingStep(tx, replay, { index, next, snapshots: batch.read, unreadable: batch.unreadable });
    });
  } while (pending.length > 0);
}

/** What Kafka still holds of a range. Where retention has overtaken the replay, the replay says so. */
async function* heldIn(job: ReadingJob, { partition, from, to }: OffsetRange) {
  const { db, bus } = job.context;
  for (let next = from; next < to; ) {
    for await (const records of bus.read("snapshots", { partition, from: next, to })) {
      next = (records.at(-1)?.offset ?? next) + 1;
      yield records;
    }
    if (next >= to) return;
    const held = (await bus.admin.ranges("snapshots")).find((range) => range.partition === partition);
    if (!held || (held.from <= next && to <= held.to)) return;
    await saveAgedOut(db, job.replay, await oldestSnapshotTime(bus, held));
    next = held.from > next ? held.from : to;
  }
}

/** If one lane fails the others stop, so none is still writing afterwards. */
async function readWindow(job: ReadingJob, window: Window): Promise<void> {
  const waiting = window.entries();
  const failure = new AbortController();
  const signal = AbortSignal.any([job.signal, failure.signal]);
  async function lane(): Promise<void> {
    for (const [partition, records] of waiting) await readRecords({ ...job, signal }, partition, records);
  }
  await Promise.all(Array.from({ length: LANES }, () => lane().catch((error) => failure.abort(error))));
  failure.signal.throwIfAborted();
}

/** Reads what is left of the replay's ranges, fetching each window while the one before is parsed. */
export async function readRanges(job: ReadingJob): Promise<void> {
  const { context, replay } = job;
  const windows = inWindows(mergedByTime(replay.ranges.map((range) => heldIn(job, range))));
  for (let fetched = await windows.next(); !fetched.done; ) {
    const coming = windows.next();
    // It is awaited below, unless this window has failed first.
    coming.catch(() => undefined);
    await readWindow(job, fetched.value);
    fetched = await coming;
  }
  for (const [index, { to }] of replay.ranges.entries()) await saveReadingStep(context.db, replay, { index, next: to });
}
