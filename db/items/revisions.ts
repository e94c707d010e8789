import type { Details, Enclosure, Entry, Extras, Kind, Listing } from "../../schemas/item.ts";
import type { Change, Origin, Verdict } from "../../schemas/records.ts";
import { bigintArray, textArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { CONTENT_FIELDS, contentArrays, unnestedContent } from "./content-columns.ts";
import type { StoredChange } from "./heads.ts";

/** Selects an `EntryRow` from `item_heads h` joined to `revisions r`. */
export const ENTRY_COLUMNS = `h.source_id, h.external_id, r.title, r.url, r.author, r.summary, r.thumbnail_url,
  r.published_at, r.kind, r.full_text, r.categories, r.enclosures, r.language, r.structured, r.extras`;

/** Selects a `ChangeRow` from the same join. */
export const CHANGE_COLUMNS = `r.seq, r.change, r.origin, h.tenant_id, r.item_id, r.revision, r.stamp, r.replay,
  h.fetched_at, r.committed_at, r.snapshot_partition, r.snapshot_offset, r.listing, ${ENTRY_COLUMNS}`;

export interface EntryRow {
  source_id: number;
  external_id: string;
  title: string | null;
  url: string | null;
  author: string | null;
  summary: string | null;
  thumbnail_url: string | null;
  published_at: Date | null;
  kind: Kind;
  full_text: string | null;
  categories: string[] | null;
  enclosures: Enclosure[] | null;
  language: string | null;
  structured: string | null;
  extras: Extras | null;
}

export interface ChangeRow extends EntryRow {
  seq: number;
  change: Verdict;
  origin: Origin;
  tenant_id: string;
  item_id: number;
  revision: number;
  stamp: number;
  replay: number;
  fetched_at: Date;
  committed_at: Date;
  snapshot_partition: number | null;
  snapshot_offset: number | null;
  listing: Listing | null;
}

function detailsOf({ full_text, categories, enclosures, language, structured }: EntryRow): Details | null {
  if ((full_text ?? categories ?? enclosures ?? language ?? structured) === null) return null;
  return { text: full_text, categories: categories ?? [], enclosures: enclosures ?? [], language, structured };
}

export function entryOf(row: EntryRow): Entry {
  const { source_id, external_id, title, url, author, summary, thumbnail_url, kind } = row;
  const published_at = row.published_at && `${row.published_at.toISOString().slice(0, 19)}Z`;
  return {
    item: { source_id, external_id, title, url, author, summary, thumbnail_url, published_at, kind },
    details: detailsOf(row),
    ...(row.extras && { extras: row.extras }),
  };
}

export function changeOf(row: ChangeRow): Change {
  const entry = row.change === "withdrawn" ? null : entryOf(row);
  const { snapshot_partition: partition, snapshot_offset: offset } = row;
  return {
    seq: row.seq,
    change: row.change,
    origin: row.origin,
    tenant: row.tenant_id,
    item_id: row.item_id,
    source_id: row.source_id,
    external_id: row.external_id,
    revision: row.revision,
    observed_at: row.stamp,
    replay: row.replay,
    fetched_at: row.fetched_at.getTime(),
    committed_at: row.committed_at.getTime(),
    published_at: row.published_at?.getTime() ?? null,
    snapshot: partition === null || offset === null ? null : { partition, offset },
    item: entry?.item ?? null,
    details: entry?.details ?? null,
    ...(entry?.extras && { extras: entry.extras }),
    ...(row.listing && { listing: row.listing }),
  };
}

/** A revision as it is written: its number and time are given apart. */
export type NewRevision = Pick<StoredChange, "itemId" | "revision" | "change" | "entry" | "provenance" | "listing">;

export async function insertRevisions(
  tx: Queryable,
  revisions: NewRevision[],
  seqs: number[],
  committedAt: number[],
): Promise<void> {
  const numbers = (pick: (revision: NewRevision) => number | undefined) => bigintArray(revisions.map(pick));
  await tx.query(
    `INSERT INTO revisions (seq, committed_at, item_id, revision, stamp, replay, snapshot_partition, snapshot_offset,
       change, origin, listing, ${CONTENT_FIELDS})
     -- In the select list, unlike in FROM, unnest streams its rows and never spills them to a temporary file.
     SELECT unnest($1::bigint[]), to_timestamp(unnest($2::bigint[])::float8 / 1000), unnest($3::bigint[]), unnest($4::bigint[]),
       unnest($5::bigint[]), unnest($6::bigint[]), unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::text[]),
       unnest($10::text[]), unnest($11::text[])::jsonb, ${unnestedContent(12)}`,
    [
      bigintArray(seqs),
      bigintArray(committedAt),
      numbers(({ itemId }) => itemId),
      numbers(({ revision }) => revision),
      numbers(({ provenance }) => provenance.observed_at),
      numbers(({ provenance }) => provenance.replay),
      numbers(({ provenance }) => provenance.snapshot?.partition),
      numbers(({ provenance }) => provenance.snapshot?.offset),
      textArray(revisions.map(({ change }) => change)),
      textArray(revisions.map(({ provenance }) => provenance.origin)),
      textArray(revisions.map(({ listing }) => listing && JSON.stringify(listing))),
      ...contentArrays(revisions.map(({ entry }) => entry)),
    ],
  );
}

const BATCH_BYTES = 16_000_000;

/**
 * Whether a row of `revisions r` starts within the batch's bytes, in this order. The relay must send a batch before its
 * transaction times out, and a thousand of the largest items would be gigabytes. `moreBytes` are read with the row.
 */
export const fitsBatch = (order: string, moreBytes = "0") => `coalesce(
  sum(coalesce(octet_length(r.full_text), 0) + coalesce(octet_length(r.structured), 0) + coalesce(${moreBytes}, 0))
    OVER (ORDER BY ${order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) < ${BATCH_BYTES}`;

/** Up to `limit` changes in the order of their numbers, which is the order in which they committed. */
export async function changesAfter(db: Queryable, seq: number, limit: number): Promise<Change[]> {
  const rows = await db.query<ChangeRow>(
    `SELECT ${CHANGE_COLUMNS}
     FROM (SELECT *, ${fitsBatch("seq")} AS fits FROM revisions r WHERE seq > $1 ORDER BY seq LIMIT $2) r
     -- OFFSET 0 keeps this a look-up by key while a fast-growing table's statistics are stale.
     CROSS JOIN LATERAL (SELECT * FROM known_items WHERE id = r.item_id OFFSET 0) h
     WHERE r.fits ORDER BY r.seq`,
    [seq, limit],
  );
  return rows.map(changeOf);
}
