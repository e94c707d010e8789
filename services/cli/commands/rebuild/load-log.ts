// The topics that record what the database held: sources, changes and alerts.
import { isUniqueViolation, type Queryable } from "../../../../db/database.ts";
import { findMarks, queueErasureRepairs, type StrayEvent } from "../../../../db/erasure/marks.ts";
import { queueErasedKeys, scheduleSweeps } from "../../../../db/erasure/sweeps.ts";
import { restoreAlerts } from "../../../../db/rebuild/alerts.ts";
import {
  releaseAddresses,
  restoreHeads,
  restoreRevisions,
  restoreSources,
  storedChanges,
  storedSources,
} from "../../../../db/rebuild/load.ts";
import { deleteContent, forgetImports } from "../../../../db/sources/erasure.ts";
import type { Alert, Change, Source } from "../../../../schemas/records.ts";
import { differingFields, outranks } from "../../../domain/rebuild/differences.ts";
import type { LogReader } from "./log-reader.ts";

const SOURCES_AT_ONCE = 5000;

function anotherHistory(what: string): Error {
  return new Error(
    `The database and the topics do not share one history: ${what}. Nothing was changed. ` +
      "Check DATABASE_URL and FRESHET_TOPIC_PREFIX, or rebuild into an empty database.",
  );
}

/** Returns every source that there is afterwards, and how many were written. */
export async function loadSources(tx: Queryable, log: LogReader) {
  const stored = await storedSources(tx);
  const logged = [...(await log.sources()).values()];
  const stranger = logged.find(({ id, created_at }) => (stored.get(id)?.created_at ?? created_at) !== created_at);
  if (stranger) throw anotherHistory(`each has its own source ${stranger.id}`);

  const newer = logged.filter((source) => outranks(source, stored.get(source.id)));
  const moved = newer.filter(({ id, url_key }) => stored.has(id) && stored.get(id)?.url_key !== url_key);
  const erased = newer.filter(({ state }) => state === "erased");
  for (const { id } of erased) await forgetImports(tx, id);
  await releaseAddresses(
    tx,
    moved.map(({ id }) => id),
  );
  for (let first = 0; first < newer.length; first += SOURCES_AT_ONCE) {
    await restoreSources(tx, newer.slice(first, first + SOURCES_AT_ONCE));
  }
  for (const { id } of erased) {
    await deleteContent(tx, id);
    await scheduleSweeps(tx, id);
  }
  return { sources: await storedSources(tx), restored: newer.length };
}

/** Writes the events that the database lacks or has wrong, and counts them. */
async function restoreChanges(tx: Queryable, events: Change[]): Promise<number> {
  const changes = [...new Map(events.map((change) => [change.seq, change])).values()].sort((a, b) => a.seq - b.seq);
  await restoreHeads(tx, [...new Map(changes.map((change) => [change.item_id, change])).values()]);
  const stored = await storedChanges(
    tx,
    changes.map(({ seq }) => seq),
  );
  const wanted = changes.filter((change) => {
    const own = stored.get(change.seq);
    if (own && own.item_id !== change.item_id) throw anotherHistory(`each has its own change ${change.seq}`);
    return !own || differingFields(own, change).length > 0;
  });
  await restoreRevisions(
    tx,
    wanted,
    wanted.map(({ seq }) => seq).filter((seq) => stored.has(seq)),
  );
  return wanted.length;
}

export async function loadChanges(tx: Queryable, log: LogReader, sources: Map<number, Source>) {
  const loaded = { restored: 0, seq: 0, itemId: 0, sourceId: 0, replay: 0, firstUnmatchedSeq: Infinity };
  const isUnmatched = await log.unreadTest("matcher");
  // An erasure may have been cut short, or a stalled send may have landed behind its tombstone.
  const untombstoned = new Map<string, StrayEvent & { isMarked: boolean }>();
  let writing = Promise.resolve(0);
  for await (const records of log.batches("changes")) {
    const decoded: (Change | undefined)[] = [];
    for (const record of records) decoded.push(await log.change(record));
    // The server writes one batch while the next is decoded.
    loaded.restored += await writing;
    const marks = await findMarks(
      tx,
      decoded.flatMap((change) => change?.item_id ?? []),
    );
    const changes: Change[] = [];
    for (const [index, record] of records.entries()) {
      const [key, change] = [record.key ?? "", decoded[index]];
      if (change || record.value === null) untombstoned.delete(key);
      if (!change) continue;
      const { seq, item_id, external_id } = change;
      loaded.seq = Math.max(loaded.seq, seq);
      loaded.itemId = Math.max(loaded.itemId, item_id);
      loaded.sourceId = Math.max(loaded.sourceId, change.source_id);
      if (change.origin === "replay") loaded.replay = Math.max(loaded.replay, change.replay);
      if (isUnmatched(record)) loaded.firstUnmatchedSeq = Math.min(loaded.firstUnmatchedSeq, seq);
      const [state, isMarked] = [sources.get(change.source_id)?.state, marks.has(item_id)];
      if (isMarked || state === "erased") untombstoned.set(key, { seq, item_id, external_id, isMarked });
      else if (state) changes.push(change);
    }
    writing = restoreChanges(tx, changes).catch((error) => {
      throw isUniqueViolation(error) ? anotherHistory("they give one number to different items") : error;
    });
    writing.catch(() => undefined);
  }
  loaded.restored += await writing;
  await queueErasureRepairs(
    tx,
    [...untombstoned.values()].filter(({ isMarked }) => isMarked),
  );
  await queueErasedKeys(
    tx,
    [...untombstoned].flatMap(([key, { isMarked }]) => (isMarked ? [] : key)),
  );
  return loaded;
}

export async function loadAlerts(tx: Queryable, log: LogReader) {
  const loaded = { restored: 0, id: 0, ruleId: 0 };
  for await (const records of log.batches("alerts")) {
    const alerts: Alert[] = [];
    for (const { value } of records) {
      const alert = await log.decode("alert", value);
      if (!alert) continue;
      loaded.id = Math.max(loaded.id, alert.id);
      for (const { rule_id } of alert.matches) loaded.ruleId = Math.max(loaded.ruleId, rule_id);
      alerts.push(alert);
    }
    loaded.restored += await restoreAlerts(tx, alerts);
  }
  return loaded;
}
