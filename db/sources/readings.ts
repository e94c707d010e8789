import type { Identity, Kind } from "../../schemas/item.ts";
import type { Reader } from "../../services/domain/feed/reader.ts";
import type { Queryable } from "../database.ts";
import { STORED_ITEMS, type StoredItems } from "./stored-items.ts";

/** What the normalizer remembers of a source from one snapshot to the next. */
export interface Reading {
  stamp: number;
  fingerprints: Uint8Array | null;
  caughtUp: boolean;
  readdressed: boolean;
  cutOff: boolean;
  unsettled: boolean;
  /** Since the saved reading, an entry has been given an item under another id than it claimed. */
  hasMapped: boolean;
  /** Null leaves the saved one as it is. */
  feed: { title: string | null } | null;
  error: string | null;
}

/** The settings that bear on how a source's documents are read. */
export interface ReadingSettings {
  id: number;
  kind: Kind | null;
  identity: Identity | null;
  encoding: string | null;
  mapping: unknown;
  reader: Reader | null;
}

/** Selects those from `sources s`. */
export const READING_SETTINGS = "s.id, s.kind, s.identity, s.encoding, s.mapping, s.reader";

export interface SourceToRead extends ReadingSettings {
  addedAt: number;
  feedTitle: string | null;
  /** Names the saved reading; null if there is none. */
  token: string | null;
  stamp: number;
  fingerprints: Uint8Array | null;
  caughtUp: boolean;
  readdressed: boolean;
  /** Given only when there are no fingerprints, as after a rebuild, or only those of format 1, which start with no brace. */
  storedItems: StoredItems | null;
}

/** Leaves out sources that have been removed. */
export function loadSourcesToRead(db: Queryable, ids: number[]): Promise<SourceToRead[]> {
  return db.query(
    `SELECT ${READING_SETTINGS}, s.feed_title AS "feedTitle", r.token, coalesce(r.stamp, 0) AS stamp, r.fingerprints,
            coalesce(r.caught_up, false) AS "caughtUp", coalesce(r.readdressed, false) AS readdressed,
            date_part('epoch', s.created_at) * 1000 AS "addedAt",
            CASE WHEN substr(r.fingerprints, 1, 1) IS DISTINCT FROM '{' AND p.live_items > 0 THEN ${STORED_ITEMS} END AS "storedItems"
     FROM sources s
     LEFT JOIN source_readings r ON r.source_id = s.id
     LEFT JOIN source_progress p ON p.source_id = s.id
     WHERE s.id = ANY($1) AND s.state IN ('active', 'paused')`,
    [ids],
  );
}

export interface ReadingToSave {
  source: SourceToRead;
  reading: Reading;
}

async function saveFeedTitles(db: Queryable, saves: ReadingToSave[]): Promise<void> {
  const renamed = saves.filter(({ source, reading }) => reading.feed?.title && reading.feed.title !== source.feedTitle);
  if (renamed.length === 0) return;
  await db.query(
    `UPDATE sources s SET feed_title = t.title FROM unnest($1::bigint[], $2::text[]) AS t (id, title)
     WHERE s.id = t.id AND s.id = ANY($1) AND s.state <> 'erased'`,
    [renamed.map(({ source }) => source.id), renamed.map(({ reading }) => reading.feed?.title)],
  );
}

/** Saves each reading whose source still has the one that it was made from, and returns those sources' ids. */
export async function saveReadings(db: Queryable, saves: ReadingToSave[]): Promise<Set<number>> {
  const column = <Value>(pick: (reading: Reading) => Value) => saves.map(({ reading }) => pick(reading));
  const rows = await db.query<{ source_id: number }>(
    `WITH given AS (
       SELECT * FROM unnest($1::bigint[], $2::uuid[], $3::bigint[], $4::bytea[], $5::boolean[], $6::boolean[], $7::jsonb[], $8::text[],
                            $9::boolean[], $10::boolean[], $11::boolean[])
         AS g (source_id, token, stamp, fingerprints, caught_up, cut_off, feed, error, readdressed, unsettled, has_mapped)
     ), replaced AS (
       UPDATE source_readings r
       SET token = DEFAULT, stamp = g.stamp, fingerprints = g.fingerprints, caught_up = g.caught_up, cut_off = g.cut_off,
           feed = coalesce(g.feed, r.feed), error = g.error, readdressed = g.readdressed, unsettled = g.unsettled,
           has_mapped = r.has_mapped OR g.has_mapped, read_at = DEFAULT
       FROM given g WHERE r.source_id = g.source_id AND r.source_id = ANY($1) AND r.token = g.token
       RETURNING r.source_id
     ), added AS (
       INSERT INTO source_readings (source_id, stamp, fingerprints, caught_up, cut_off, feed, error, unsettled, has_mapped)
       SELECT source_id, stamp, fingerprints, caught_up, cut_off, feed, error, unsettled, has_mapped
       FROM given WHERE token IS NULL ORDER BY source_id
       ON CONFLICT DO NOTHING
       RETURNING source_id
     )
     TABLE replaced UNION ALL TABLE added`,
    [
      saves.map(({ source }) => source.id),
      saves.map(({ source }) => source.token),
      column((reading) => reading.stamp),
      column((reading) => reading.fingerprints),
      column((reading) => reading.caughtUp),
      column((reading) => reading.cutOff),
      column((reading) => reading.feed && JSON.stringify(reading.feed)),
      column((reading) => reading.error),
      column((reading) => reading.readdressed),
      column((reading) => reading.unsettled),
      column((reading) => reading.hasMapped),
    ],
  );
  const saved = new Set(rows.map((row) => row.source_id));
  await saveFeedTitles(
    db,
    saves.filter(({ source }) => saved.has(source.id)),
  );
  return saved;
}
