// What the matcher reads to tell whether a matched item is news. OFFSET 0 keeps each join a look-up by key while a
// fast-growing table's statistics are stale.
import type { Entry } from "../../schemas/item.ts";
import type { Origin } from "../../schemas/records.ts";
import { MOST_COMPARED } from "../../services/domain/alerts/earlier-items.ts";
import { type ItemProfile, type ProfileFacts, pagesOf, profileOf } from "../../services/domain/alerts/item-profile.ts";
import type { LedgerEntry } from "../../services/domain/alerts/ledger.ts";
import type { Queryable } from "../database.ts";
import { ENTRY_COLUMNS, type EntryRow, entryOf } from "../items/revisions.ts";
import { linkKeysOf } from "./link-keys.ts";

/** Over `item_heads h` and `revisions r`. */
const profileColumns = (
  wording = "md5(concat_ws(E'\\n', r.title, r.summary, r.full_text))",
) => `h.source_id AS "sourceId",
  h.external_id AS "externalId", r.item_id AS "itemId", r.revision, r.stamp, r.listing, r.title, r.summary, r.url, r.extras,
  r.enclosures, (extract(epoch FROM r.published_at) * 1000)::float8 AS published, ${wording} AS wording`;

const LAST_CONTENT =
  "LATERAL (SELECT * FROM revisions WHERE item_id = h.id AND revision = h.revision - h.withdrawn::integer OFFSET 0) r";

type ItemRevision = Pick<ItemProfile, "itemId" | "revision">;

/** Joins each item of $1, as `w`, to its head `h` and to its last revisions `r` with content up to that of $2. */
const latestUpTo = (count: number) => `unnest($1::bigint[], $2::integer[]) WITH ORDINALITY AS w (id, revision, place),
  LATERAL (SELECT * FROM item_heads WHERE id = w.id OFFSET 0) h,
  LATERAL (SELECT * FROM revisions WHERE item_id = w.id AND revision <= w.revision AND change <> 'withdrawn'
           ORDER BY revision DESC LIMIT ${count}) r`;

/** How many of a source's latest items a new one is compared with, besides those that have its date. */
const RECENT_ITEMS = 300;
/** How many of an item's latest revisions an edit is compared with. */
const RECENT_REVISIONS = 20;

/** The stored items that share a source with one of these, and its link, its title or its date, or whose place it took. */
export async function earlierItemsLike(db: Queryable, profiles: ItemProfile[]): Promise<ItemProfile[]> {
  const rows = await db.query<ProfileFacts>(
    `WITH seen AS (
       SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::float8[], $4::text[], $5::text[], $6::text[])
         AS s (source_id, id, published, url, title, replaces)
     ), found AS (
       SELECT h.id
       FROM (SELECT source_id, max(id) AS id, count(*) AS items, array_agg(DISTINCT url) AS urls, array_agg(DISTINCT title) AS titles
             FROM seen GROUP BY source_id) s,
         LATERAL (SELECT * FROM item_heads WHERE source_id = s.source_id AND id <= s.id ORDER BY id DESC LIMIT s.items + $7) h,
         ${LAST_CONTENT}
       WHERE r.url = ANY(s.urls) OR r.title = ANY(s.titles)
       UNION
       SELECT h.id
       FROM (SELECT source_id, published, max(id) AS id FROM seen WHERE published IS NOT NULL GROUP BY source_id, published) s,
         LATERAL (SELECT id FROM item_heads
                  WHERE source_id = s.source_id AND coalesce(published_at, '-infinity') = to_timestamp(s.published / 1000) AND id < s.id
                  ORDER BY id DESC LIMIT $7) h
       UNION
       SELECT h.id FROM seen s, LATERAL (SELECT id FROM item_heads WHERE source_id = s.source_id AND external_id = s.replaces OFFSET 0) h
       WHERE s.replaces IS NOT NULL
     )
     SELECT ${profileColumns("NULL")} FROM found, LATERAL (SELECT * FROM item_heads WHERE id = found.id OFFSET 0) h, ${LAST_CONTENT}`,
    [
      profiles.map(({ sourceId }) => sourceId),
      profiles.map(({ itemId }) => itemId),
      profiles.map(({ published }) => published),
      profiles.map(({ url }) => url),
      profiles.map(({ title }) => title),
      profiles.map(({ listing }) => listing.replaces),
      RECENT_ITEMS,
    ],
  );
  return rows.map(profileOf);
}

/** For each item, in order, its latest revisions that have content up to the given one, oldest first. */
export async function versionsUpTo(db: Queryable, wanted: (ItemRevision | undefined)[]): Promise<ItemProfile[][]> {
  const versions: ItemProfile[][] = wanted.map(() => []);
  if (!wanted.some(Boolean)) return versions;
  const rows = await db.query<ProfileFacts & { place: number }>(
    `SELECT w.place, ${profileColumns()} FROM ${latestUpTo(RECENT_REVISIONS)} ORDER BY r.revision`,
    [wanted.map((item) => item?.itemId), wanted.map((item) => item?.revision)],
  );
  for (const { place, ...facts } of rows) versions[place - 1]?.push(profileOf(facts));
  return versions;
}

/** The alerts of these items, and the latest that were raised or withheld for each of their links and canonical addresses, oldest first. */
export async function alertsBearingOn(
  db: Queryable,
  tenantId: string,
  profiles: ItemProfile[],
): Promise<LedgerEntry[]> {
  const linkKeys = profiles.flatMap((profile) => linkKeysOf(tenantId, profile));
  const rows = await db.query<ProfileFacts & Omit<LedgerEntry, "profile">>(
    `SELECT a.id, a.matches, a.is_edit AS "isEdit", a.held_reason AS "heldReason", a.same_as_item_id AS "sameAsItemId",
            a.withheld, ${profileColumns()},
            (SELECT json_build_object('page', own_page, 'title', title) FROM articles
             WHERE item_id = a.item_id AND own_page IS NOT NULL) AS read
     FROM (
       SELECT a.* FROM unnest($1::bigint[]) item, LATERAL (SELECT * FROM alerts WHERE item_id = item OFFSET 0) a
       UNION
       SELECT a.* FROM unnest($2::text[]) link, LATERAL (
         SELECT * FROM alerts WHERE link_key = link AND held_reason IS NULL ORDER BY id DESC LIMIT $3) a
       UNION
       SELECT a.* FROM unnest($2::text[]) link, LATERAL (
         SELECT * FROM alerts WHERE link_key = link AND held_reason IN ('copy', 'story') ORDER BY id DESC LIMIT $3) a
       UNION
       SELECT a.* FROM unnest($4::text[]) page, LATERAL (
         SELECT a.* FROM articles p, LATERAL (SELECT * FROM alerts WHERE item_id = p.item_id OFFSET 0) a
         WHERE hashtextextended(own_page, 0) = hashtextextended(page, 0) AND own_page IS NOT NULL AND a.tenant_id = $5
         ORDER BY p.item_id DESC LIMIT $3) a
     ) a, LATERAL (SELECT * FROM item_heads WHERE id = a.item_id OFFSET 0) h,
       LATERAL (SELECT * FROM revisions WHERE item_id = a.item_id AND revision = a.revision OFFSET 0) r
     ORDER BY a.id`,
    [
      profiles.map(({ itemId }) => itemId),
      [...new Set(linkKeys)],
      MOST_COMPARED,
      [...new Set(profiles.flatMap(pagesOf))],
      tenantId,
    ],
  );
  return rows.map(({ id, matches, isEdit, heldReason, sameAsItemId, withheld, ...facts }) => ({
    id,
    matches,
    isEdit,
    heldReason,
    sameAsItemId,
    withheld,
    profile: profileOf(facts),
  }));
}

/** For each item, in order, the last content that it had up to the revision; null if it had none. */
export async function contentUpTo(db: Queryable, wanted: (ItemRevision | undefined)[]): Promise<(Entry | null)[]> {
  const entries: (Entry | null)[] = wanted.map(() => null);
  if (!wanted.some(Boolean)) return entries;
  const rows = await db.query<EntryRow & { place: number }>(`SELECT w.place, ${ENTRY_COLUMNS} FROM ${latestUpTo(1)}`, [
    wanted.map((item) => item?.itemId),
    wanted.map((item) => item?.revision),
  ]);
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

/** A revision with content, how it came, and its source's tags as they are now. */
export interface StoredRevision {
  profile: ItemProfile;
  entry: Entry;
  seq: number;
  origin: Origin;
  committedAt: Date;
  tags: string[];
}

/** The first revision of an item, live or withdrawn, and its latest up to the given one. */
export async function revisionsOf(
  db: Queryable,
  tenantId: string,
  itemId: number,
  upTo?: number,
): Promise<StoredRevision[]> {
  const rows = await db.query<EntryRow & ProfileFacts & Omit<StoredRevision, "profile" | "entry">>(
    `SELECT r.seq, r.origin, r.committed_at AS "committedAt", s.tags, ${profileColumns()}, ${ENTRY_COLUMNS}
     FROM item_heads h JOIN sources s ON s.id = h.source_id JOIN revisions r ON r.item_id = h.id,
       least(h.revision, $3) AS last
     WHERE h.id = $2 AND h.tenant_id = $1 AND r.change <> 'withdrawn' AND (r.revision = 1 OR r.revision BETWEEN last - $4 AND last)
     ORDER BY r.revision`,
    [tenantId, itemId, upTo, RECENT_REVISIONS],
  );
  return rows.map(({ seq, origin, committedAt, tags, ...row }) => ({
    profile: profileOf(row),
    entry: entryOf(row),
    seq,
    origin,
    committedAt,
    tags,
  }));
}

/** The titles of those of the sources that are still there. Their erasure must wait for the transaction. */
export async function lockSourceTitles(tx: Queryable, sourceIds: number[]): Promise<Map<number, string>> {
  const rows = await tx.query<{ id: number; title: string | null }>(
    `SELECT id, coalesce(title, feed_title) AS title FROM sources
     WHERE id = ANY($1) AND state IN ('active', 'paused') ORDER BY id FOR KEY SHARE`,
    [sourceIds],
  );
  return new Map(rows.map(({ id, title }) => [id, title ?? `Source ${id}`]));
}
