// The items topic holds what was stored and never published, what was never stored, and
// the stamps of records that changed nothing.

import type { Queryable } from "../../../../db/database.ts";
import { asOnlyWriter } from "../../../../db/items/numbering.ts";
import { applyRecords } from "../../../../db/items/store.ts";
import type { SeenStamps } from "../../../../db/rebuild/derived.ts";
import { type Version, versionsAhead } from "../../../../db/rebuild/load.ts";
import { withSavepoint } from "../../../../db/rebuild/transaction.ts";
import { inHalves } from "../../../../infra/runtime/halving.ts";
import { type ItemRecord, PROVENANCE_HEADER } from "../../../../schemas/item-record.ts";
import type { Provenance } from "../../../../schemas/records.ts";
import type { IncomingRecord } from "../../../../schemas/topics.ts";
import { admit } from "../../../sink/admit.ts";
import type { LogReader } from "./log-reader.ts";

export interface AppliedItems {
  changes: number;
  sourceId: number;
  replay: number;
  stamps: Map<number, SeenStamps>;
}

function note(applied: AppliedItems, sourceId: number, { observed_at: stamp, origin, replay, ends_diff }: Provenance) {
  applied.sourceId = Math.max(applied.sourceId, sourceId);
  if (origin === "replay") {
    applied.replay = Math.max(applied.replay, replay);
    return;
  }
  const seen = applied.stamps.get(sourceId) ?? { source_id: sourceId, oldest: stamp, newest: stamp, ended: null };
  seen.oldest = Math.min(seen.oldest, stamp);
  seen.newest = Math.max(seen.newest, stamp);
  if (ends_diff) seen.ended = Math.max(seen.ended ?? 0, stamp);
  applied.stamps.set(sourceId, seen);
}

/** Nearly every record is stored already, which its key and one small header show without decoding the rest. */
async function mayApply(tx: Queryable, log: LogReader, records: IncomingRecord[], applied: AppliedItems) {
  const versions: (Version & { record: IncomingRecord })[] = [];
  for (const record of records) {
    const provenance = await log.decode("provenance", record.headers[PROVENANCE_HEADER]);
    const [, source, externalId] = /^(\d{1,15}):([^\0]+)$/.exec(record.key ?? "") ?? [];
    if (!provenance || !externalId) continue;
    note(applied, Number(source), provenance);
    versions.push({
      record,
      sourceId: Number(source),
      externalId,
      stamp: provenance.observed_at,
      replay: provenance.replay,
    });
  }
  const stored = new Set(versions.map(({ record }) => record));
  for (const place of await versionsAhead(tx, versions)) stored.delete(versions[place]?.record as IncomingRecord);
  return records.filter((record) => !stored.has(record));
}

/** Leaves out, as the sink did, a record that cannot be stored. Returns how many changes the others made. */
async function store(tx: Queryable, records: ItemRecord[]): Promise<number> {
  const attempt = (some: ItemRecord[]) => withSavepoint(tx, () => applyRecords(tx, some, asOnlyWriter(tx)));
  return (await inHalves(records, { attempt, blame: () => [] })).flat().length;
}

function silenced(record: ItemRecord): ItemRecord {
  const { provenance } = record;
  return provenance.origin === "live" ? { ...record, provenance: { ...provenance, origin: "backlog" } } : record;
}

export async function applyItems(tx: Queryable, log: LogReader): Promise<AppliedItems> {
  const { codec } = log.bus;
  const applied: AppliedItems = { changes: 0, sourceId: 0, replay: 0, stamps: new Map() };
  const isNews = await log.unreadTest("sink");
  for await (const records of log.batches("items")) {
    const ahead = await mayApply(tx, log, records, applied);
    const past = await admit(
      tx,
      codec,
      ahead.filter((record) => !isNews(record)),
    );
    const news = await admit(tx, codec, ahead.filter(isNews));
    applied.changes += await store(tx, [...past.admitted.map(silenced), ...news.admitted]);
  }
  return applied;
}
