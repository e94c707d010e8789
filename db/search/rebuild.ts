// A rebuild retires a tenant's segments, and then indexes its items again in the order of their ids. Each step is one
// transaction that leaves a whole index, and all that it remembers is in the retired segments' rows.
import { findEntries, isDead } from "../../services/domain/search/entries.ts";
import { FORMAT, KEYLESS } from "../../services/domain/search/format.ts";
import type { IndexView } from "../../services/domain/search/stored-segment.ts";
import { articleOf, type WithArticle } from "../articles/column.ts";
import { bigintArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { ENTRY_COLUMNS, type EntryRow, entryOf, fitsBatch } from "../items/revisions.ts";
import { segmentOf } from "./indexing.ts";
import { readItems } from "./rewriting.ts";
import { deleteSegments, insertSegment, listSegments, lockIndex } from "./segments.ts";

const INDEXED_AT_ONCE = 1000;
const ARTICLE_BYTES = "(SELECT octet_length(text) FROM articles WHERE item_id = h.id)";

export async function tenantsWithItems(db: Queryable): Promise<string[]> {
  const sql = "SELECT id FROM tenants t WHERE (SELECT max(id) FROM item_heads WHERE tenant_id = t.id) > 0 ORDER BY id";
  return (await db.query<{ id: string }>(sql)).map(({ id }) => id);
}

/** Has every item indexed again, also one that the index has lost: an empty segment carries the rebuild to the last. */
export async function beginRebuild(tx: Queryable, tenantId: string): Promise<void> {
  await lockIndex(tx, tenantId, "wait");
  await tx.query(
    `WITH retired AS (UPDATE search_segments SET rebuilt_to = 0 WHERE tenant_id = $1 AND rebuilt_to IS NULL)
     INSERT INTO search_segments (tenant_id, format, first_item_id, last_item_id, rebuilt_to, weight, items, source_ids, item_table)
     SELECT $1, $2, 0, coalesce(max(id), 0), 0, 0, 0, '{}', '' FROM item_heads WHERE tenant_id = $1::text COLLATE "default"`,
    [tenantId, FORMAT],
  );
}

/** The transaction must hold the lock. */
export async function retireOldFormats(tx: Queryable, tenantId: string): Promise<void> {
  const sql = "UPDATE search_segments SET rebuilt_to = 0 WHERE tenant_id = $1 AND format < $2 AND rebuilt_to IS NULL";
  await tx.query(sql, [tenantId, FORMAT]);
}

/** The next live items with ids above `after` and up to `last`. */
async function nextItems(tx: Queryable, tenantId: string, after: number, last: number, among: number[] | undefined) {
  const rows = await tx.query<EntryRow & WithArticle & { id: number }>(
    `SELECT item.*, ${articleOf("item.id")} AS article FROM (
       SELECT h.id, ${ENTRY_COLUMNS}, ${fitsBatch("h.id", ARTICLE_BYTES)} AS fits
       FROM (SELECT * FROM item_heads WHERE tenant_id = $1 AND id > $2 AND id <= $3 AND NOT withdrawn
               AND ($4::bigint[] IS NULL OR id = ANY($4)) ORDER BY id LIMIT $5) h,
         LATERAL (SELECT * FROM revisions WHERE item_id = h.id AND revision = h.revision OFFSET 0) r
     ) item WHERE fits ORDER BY id`,
    [tenantId, after, last, among && bigintArray(among), INDEXED_AT_ONCE],
  );
  return rows.map((row) => ({ tenantId, itemId: row.id, entry: entryOf(row), article: row.article }));
}

/**
 * Takes one step of a rebuild, and counts the items that it passed; null if none is under way. The transaction must hold
 * the lock. It locks no item: an edit that it misses is settled later, which outdates what is added here.
 */
export async function rebuildSome(tx: Queryable, tenantId: string, view: IndexView): Promise<number | null> {
  const retired = view.segments.filter(({ rebuiltTo }) => rebuiltTo !== null);
  if (retired.length === 0) return null;
  if (retired.some(({ isSettled }) => !isSettled)) return 0;
  // The items of a keyless segment are candidates for every query, so they go first.
  const keyless = retired.find(({ format }) => format === KEYLESS);
  const among = keyless && (await readItems(view, [keyless])).flat().map(({ id }) => id);
  const advancing = keyless ? [keyless] : retired;
  const after = advancing.reduce((least, { rebuiltTo }) => Math.min(least, rebuiltTo ?? 0), Number.MAX_SAFE_INTEGER);
  const last = advancing.reduce((most, { lastId }) => Math.max(most, lastId), 0);
  const items = await nextItems(tx, tenantId, after, last, among);

  // Listed only now, so that it has the segment of every item that was read.
  const segments = await listSegments(tx, tenantId);
  const current = segments.filter(({ rebuiltTo }) => rebuiltTo === null);
  const entries = await findEntries(view, current, new Set(items.map(({ itemId }) => itemId)));
  const listed = new Set(entries.filter((entry) => !isDead(entry)).map(({ id }) => id));
  const lacking = items.filter(({ itemId }) => !listed.has(itemId));
  if (lacking.length > 0) await insertSegment(tx, tenantId, { ...segmentOf(lacking), replaces: null });

  const reached = items.at(-1)?.itemId ?? last;
  await tx.query("UPDATE search_segments SET rebuilt_to = $2 WHERE id = ANY($1) AND rebuilt_to < $2", [
    advancing.map(({ id }) => id),
    reached,
  ]);
  await deleteSegments(
    tx,
    advancing.filter(({ lastId }) => lastId <= reached),
  );
  return items.length;
}
