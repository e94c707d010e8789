// What the matcher reads to tell whether a matched item is news. OFFSET 0 keeps each join a look-up by key while a
// fast-growing table's statistics are stale.
import type { Entry } from "../../schemas/item.ts";
import type { Origin } from "../../schemas/records.ts";
import { searchablePartOf } from "../../services/domain/alerts/canonical-link.ts";
import { MOST_COMPARED } from "../../services/domain/alerts/earlier-items.ts";
import { type ItemProfile, type ProfileFacts, profileOf } from "../../services/domain/alerts/item-profile.ts";
import type { LedgerEntry } from "../../services/domain/alerts/ledger.ts";
import type { Queryable } from "../database.ts";
import { ENTRY_COLUMNS, type EntryRow, entryOf } from "../items/revisions.ts";

const PROFILE_COLUMNS = `r.item_id AS "itemId", r.revision, r.stamp, r.title, r.summary, r.url,
  r.enclosures -> 0 ->> 'url' AS enclosure, (extract(epoch FROM r.published_at) * 1000)::float8 AS published`;

const LAST_CONTENT =
  "LATERAL (SELECT * FROM revisions WHERE item_id = h.id AND revision = h.revision - h.withdrawn::integer OFFSET 0) r";

/** How many of a source's latest items a new one is compared with, besides those that have its date. */
const RECENT_ITEMS = 300;

/** With more new items than this in a source, reading its latest is cheaper than sifting them for each. */
const MOST_SIFTED = 32;

/** The stored items that share a source with one of these, and may share its link, its date or, if it has none, its text. */
export async function earlierItemsLike(db: Queryable, profiles: ItemProfile[]): Promise<ItemProfile[]> {
  const rows = await db.query<ProfileFacts>(
    `WITH seen AS (
       SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::float8[], $4::text[], $5::text[])
         AS s (source_id, id, published, link_pattern, undated_text)
     )
     SELECT s.source_id AS "sourceId", ${PROFILE_COLUMNS}
     FROM (SELECT source_id, max(id) AS id, count(*) AS items, array_agg(link_pattern) AS links, array_agg(undated_text) AS texts
           FROM seen GROUP BY source_id) s,
       LATERAL (SELECT * FROM item_heads WHERE source_id = s.source_id AND id <= s.id ORDER BY id DESC LIMIT s.items + $6) h,
       ${LAST_CONTENT}
     WHERE s.items > $7 OR r.summary = ANY(s.texts) OR r.url LIKE ANY(s.links) OR strpos(r.url, '%') > 0
     UNION
     SELECT s.source_id, ${PROFILE_COLUMNS}
     FROM (SELECT source_id, published, min(id) AS id FROM seen WHERE published IS NOT NULL GROUP BY source_id, published) s,
       LATERAL (SELECT * FROM item_heads
                WHERE source_id = s.source_id AND coalesce(published_at, '-infinity') = to_timestamp(s.published / 1000) AND id < s.id
                ORDER BY id DESC LIMIT $6) h,
       ${LAST_CONTENT}`,
    [
      profiles.map(({ sourceId }) => sourceId),
      profiles.map(({ itemId }) => itemId),
      profiles.map(({ published }) => published),
      profiles.map(({ link }) => link && `%${searchablePartOf(link).replace(/[\\%_]/g, "\\$&")}%`),
      profiles.map(({ published, summary }) => (published === null ? summary : null)),
      RECENT_ITEMS,
      MOST_SIFTED,
    ],
  );
  return rows.map(profileOf);
}

/** The alerts of these items, and the latest that were raised for each of these links, oldest first. */
export async function alertsBearingOn(db: Queryable, itemIds: number[], linkKeys: string[]): Promise<LedgerEntry[]> {
  const rows = await db.query<ProfileFacts & Omit<LedgerEntry, "profile">>(
    `SELECT a.id, a.matches, a.is_edit AS "isEdit", a.held_reason AS "heldReason", a.same_as_item_id AS "sameAsItemId",
            a.source_id AS "sourceId", ${PROFILE_COLUMNS}
     FROM (
       SELECT a.* FROM unnest($1::bigint[]) item, LATERAL (SELECT * FROM alerts WHERE item_id = item OFFSET 0) a
       UNION
       SELECT a.* FROM unnest($2::text[]) link, LATERAL (
         SELECT * FROM alerts WHERE link_key = link AND held_reason IS NULL ORDER BY id DESC LIMIT $3) a
     ) a, LATERAL (SELECT * FROM revisions WHERE item_id = a.item_id AND revision = a.revision OFFSET 0) r
     ORDER BY a.id`,
    [itemIds, [...new Set(linkKeys)], MOST_COMPARED],
  );
  return rows.map(({ id, matches, isEdit, heldReason, sameAsItemId, ...facts }) => ({
    id,
    matches,
    isEdit,
    heldReason,
    sameAsItemId,
    profile: profileOf(facts),
  }));
}

/** For each item, in order, the last content that it had up to the revision; null if it had none. */
export async function contentUpTo(
  db: Queryable,
  wanted: ({ itemId: number; revision: number } | undefined)[],
): Promise<(Entry | null)[]> {
  const entries: (Entry | null)[] = wanted.map(() => null);
  if (!wanted.some(Boolean)) return entries;
  const rows = await db.query<EntryRow & { place: number }>(
    `SELECT w.place, ${ENTRY_COLUMNS}
     FROM unnest($1::bigint[], $2::integer[]) WITH ORDINALITY AS w (id, revision, place),
       LATERAL (SELECT * FROM item_heads WHERE id = w.id OFFSET 0) h,
       LATERAL (SELECT * FROM revisions WHERE item_id = w.id AND revision <= w.revision AND change <> 'withdrawn'
                ORDER BY revision DESC LIMIT 1) r`,
    [wanted.map((item) => item?.itemId), wanted.map((item) => item?.revision)],
  );
  for (const row of rows) entries[row.place - 1] = entryOf(row);
  return entries;
}

/**
 * When each source last brought an item before the given time, or else when it was added. What came in the hour before
 * does not count: it is part of the same catching up.
 */
export async function lastArrivals(
  db: Queryable,
  asked: { sourceId: number; before: number }[],
): Promise<Map<number, number>> {
  if (asked.length === 0) return new Map();
  const rows = await db.query<{ id: number; at: Date }>(
    `SELECT s.id, coalesce((SELECT fetched_at FROM item_heads WHERE source_id = s.id AND fetched_at < a.before
                            ORDER BY id DESC LIMIT 1), s.created_at) AS at
     FROM (SELECT id, to_timestamp(min(before) / 1000) - interval '1 hour' AS before
           FROM unnest($1::bigint[], $2::float8[]) AS a (id, before) GROUP BY id) a
     JOIN sources s USING (id)`,
    [asked.map(({ sourceId }) => sourceId), asked.map(({ before }) => before)],
  );
  return new Map(rows.map(({ id, at }) => [id, at.getTime()]));
}

export interface Arrival {
  seq: number;
  origin: Origin;
  /** The item's latest. */
  revision: number;
  tags: string[];
}

/** How an item, live or withdrawn, first came to be stored. */
export async function arrivalOf(db: Queryable, tenantId: string, itemId: number): Promise<Arrival | undefined> {
  const rows = await db.query<Arrival>(
    `SELECT r.seq, r.origin, h.revision, s.tags
     FROM item_heads h JOIN revisions r ON r.item_id = h.id JOIN sources s ON s.id = h.source_id
     WHERE h.id = $2 AND h.tenant_id = $1 ORDER BY r.revision LIMIT 1`,
    [tenantId, itemId],
  );
  return rows[0];
}
