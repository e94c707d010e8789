// What a replay has made of its snapshots so far.
import type { Entry } from "../../schemas/item.ts";
import type { Position } from "../../schemas/records.ts";
import { gistOf } from "../../services/domain/erasure/resemblance.ts";
import { textArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { IS_BARRED } from "../erasure/marks.ts";
import { CONTENT_FIELDS, contentArrays, unnestedContent } from "../items/content-columns.ts";
import { READING_SETTINGS, type ReadingSettings, type SourceToRead } from "../sources/readings.ts";
import { STORED_ITEMS } from "../sources/stored-items.ts";
import type { Replay } from "./replays.ts";

export interface ReplayReading {
  stamp: number;
  complete: boolean;
  /** Null until a snapshot has been read. */
  fingerprints: Uint8Array | null;
}

export interface SourceToReplay extends ReadingSettings, Pick<SourceToRead, "storedItems">, ReplayReading {}

export interface ReplayResult {
  sourceId: number;
  externalId: string;
  stamp: number;
  position: Position;
  /** Both are null for a withdrawal. */
  entry: Entry | null;
  hash: string | null;
}

export interface ReplayBatch {
  /** No two of one item. */
  results: ReplayResult[];
  readings: Map<number, ReplayReading>;
  /** The sources in which an entry was given an item under another id than it claimed. */
  mapped: Set<number>;
  wholeSnapshots: { sourceId: number; stamp: number }[];
}

/** Leaves out sources that the replay does not cover. */
export function loadSourcesToReplay(db: Queryable, replay: Replay, ids: number[]): Promise<SourceToReplay[]> {
  return db.query(
    `SELECT ${READING_SETTINGS}, coalesce(r.stamp, 0) AS stamp, coalesce(r.complete, false) AS complete, r.fingerprints,
            CASE WHEN r.fingerprints IS NULL THEN ${STORED_ITEMS} END AS "storedItems"
     FROM sources s
     LEFT JOIN LATERAL (SELECT * FROM replay_sources WHERE replay_id = $1 AND source_id = s.id OFFSET 0) r ON true
     WHERE s.id = ANY($2) AND ($3 OR s.tenant_id = $4) AND s.state IN ('active', 'paused')`,
    [replay.id, ids, replay.every_tenant, replay.tenant_id],
  );
}

async function findDiffering(tx: Queryable, results: ReplayResult[]): Promise<Set<number>> {
  const [found] = await tx.query<{ places: number[] | null }>(
    `SELECT json_agg(r.place - 1) AS places
     FROM unnest($1::bigint[], $2::text[], $3::text[], $4::bigint[], $5::text[], $6::text[])
       WITH ORDINALITY AS given (source_id, external_id, hash, stamp, published_at, gist, place),
       LATERAL (SELECT given.*, 0 AS replay) r
     WHERE NOT ${IS_BARRED} AND decode(r.hash, 'hex') IS DISTINCT FROM
       (SELECT content_hash FROM item_heads h WHERE h.source_id = r.source_id AND h.external_id = r.external_id)`,
    [
      results.map(({ sourceId }) => sourceId),
      textArray(results.map(({ externalId }) => externalId)),
      textArray(results.map(({ hash }) => hash)),
      results.map(({ stamp }) => stamp),
      textArray(results.map(({ entry }) => entry?.item.published_at)),
      textArray(results.map(({ entry }) => entry && gistOf(entry))),
    ],
  );
  return new Set(found?.places);
}

const REPLACED = ["stamp", "snapshot_partition", "snapshot_offset", "differs", "content_hash", ...CONTENT_FIELDS];
const UPSERT_RESULTS = `
  INSERT INTO replay_results AS r (replay_id, source_id, external_id, ${REPLACED})
  SELECT $1, unnest($2::bigint[]), unnest($3::text[]), unnest($4::bigint[]), unnest($5::integer[]), unnest($6::bigint[]),
    unnest($7::boolean[]), decode(unnest($8::text[]), 'hex'),
    ${unnestedContent(9)}
  ON CONFLICT (replay_id, source_id, external_id) DO UPDATE SET ${REPLACED.map((name) => `${name} = excluded.${name}`)}
  WHERE excluded.stamp >= r.stamp`;

async function saveResults(tx: Queryable, replayId: number, results: ReplayResult[]): Promise<void> {
  const differing = await findDiffering(tx, results);
  const kept = results.map(({ entry }, place) => (differing.has(place) ? entry : null));
  await tx.query(UPSERT_RESULTS, [
    replayId,
    results.map(({ sourceId }) => sourceId),
    textArray(results.map(({ externalId }) => externalId)),
    results.map(({ stamp }) => stamp),
    results.map(({ position }) => position.partition),
    results.map(({ position }) => position.offset),
    results.map((_, place) => differing.has(place)),
    textArray(results.map(({ hash }) => hash)),
    ...contentArrays(kept),
  ]);
}

export async function saveReplayBatch(tx: Queryable, replayId: number, batch: ReplayBatch): Promise<void> {
  // The lock makes an erasure wait for this transaction.
  const sources = await tx.query<{ id: number }>(
    "SELECT id FROM sources WHERE id = ANY($1) AND state <> 'erased' ORDER BY id FOR KEY SHARE",
    [[...batch.readings.keys()]],
  );
  const ids = new Set(sources.map(({ id }) => id));
  const results = batch.results.filter(({ sourceId }) => ids.has(sourceId));
  if (results.length > 0) await saveResults(tx, replayId, results);

  const readings = [...ids].map((id) => batch.readings.get(id));
  const whole = batch.wholeSnapshots.filter(({ sourceId }) => ids.has(sourceId));
  await tx.query(
    `WITH whole AS (INSERT INTO replay_snapshots SELECT $1, unnest($6::bigint[]), unnest($7::bigint[]) ON CONFLICT DO NOTHING)
     INSERT INTO replay_sources (replay_id, source_id, stamp, complete, fingerprints, has_mapped)
     SELECT $1, unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::boolean[]), unnest($5::bytea[]), unnest($8::boolean[])
     ON CONFLICT (replay_id, source_id) DO UPDATE
       SET stamp = excluded.stamp, complete = excluded.complete, fingerprints = excluded.fingerprints,
           has_mapped = replay_sources.has_mapped OR excluded.has_mapped`,
    [
      replayId,
      [...ids],
      readings.map((reading) => reading?.stamp),
      readings.map((reading) => reading?.complete),
      readings.map((reading) => reading?.fingerprints),
      whole.map(({ sourceId }) => sourceId),
      whole.map(({ stamp }) => stamp),
      [...ids].map((id) => batch.mapped.has(id)),
    ],
  );
}
