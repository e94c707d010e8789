// The rows of search_segments. Anyone may add one. Only the holder of the tenant's lock changes or deletes one.
import { randomUUID } from "node:crypto";
import { FORMAT } from "../../services/domain/search/format.ts";
import { type IndexedItem, ItemTable } from "../../services/domain/search/item-table.ts";
import { boundsOf, pageBoundsOf } from "../../services/domain/search/pages.ts";
import type { Postings } from "../../services/domain/search/postings.ts";
import type { StoredSegment } from "../../services/domain/search/stored-segment.ts";
import { bigintArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { blockParameters, INSERT_BLOCKS } from "./blocks.ts";

export type IfLocked = "wait" | "skip";

/** Says whether the transaction now has the lock. Storing items never needs it. */
export async function lockIndex(tx: Queryable, tenantId: string, ifLocked: IfLocked): Promise<boolean> {
  const lock = ifLocked === "wait" ? "pg_advisory_xact_lock" : "pg_try_advisory_xact_lock";
  const sql = `SELECT WHERE ${lock}(hashtext('search_segments'), hashtext($1))::text <> 'false'`;
  return (await tx.query(sql, [tenantId])).length > 0;
}

/** Oldest first. */
export const listSegments = (db: Queryable, tenantId: string): Promise<StoredSegment[]> =>
  db.query(
    `SELECT id, format, weight, items, dead_items AS "deadItems", first_item_id AS "firstId", last_item_id AS "lastId",
            oldest, newest, replaces IS NULL AS "isSettled", CASE WHEN replaces IS NULL THEN 0 ELSE number END AS number,
            rebuilt_to AS "rebuiltTo"
     FROM search_segments WHERE tenant_id = $1 ORDER BY last_item_id`,
    [tenantId],
  );

export const bytesOf = (cells: ArrayBufferView) => Buffer.from(cells.buffer, cells.byteOffset, cells.byteLength);

export interface NewSegment extends Partial<Pick<StoredSegment, "id" | "format" | "rebuiltTo">> {
  items: IndexedItem[];
  weight: number;
  /** Null for a segment that is settled from the start. */
  replaces: number[] | null;
  /** Null if its blocks are stored already. */
  postings: Postings | null;
}

export async function insertSegment(tx: Queryable, tenantId: string, segment: NewSegment): Promise<void> {
  const { id = randomUUID(), format = FORMAT, items, replaces } = segment;
  const { firstId, lastId, oldest, newest } = boundsOf(items);
  await tx.query(
    `WITH blocks AS (${INSERT_BLOCKS})
     INSERT INTO search_segments (id, tenant_id, format, weight, items, first_item_id, last_item_id, oldest, newest,
                                  rebuilt_to, replaces, source_ids, item_table, page_bounds)
     VALUES ($1, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)`,
    [
      ...blockParameters(id, segment.postings),
      tenantId,
      format,
      segment.weight,
      items.length,
      firstId,
      lastId,
      oldest,
      newest,
      segment.rebuiltTo,
      replaces && bigintArray(replaces),
      bigintArray([...new Set(items.map(({ sourceId }) => sourceId))]),
      bytesOf(ItemTable.of(items).cells),
      bytesOf(pageBoundsOf(items)),
    ],
  );
}

export async function deleteSegments(tx: Queryable, segments: StoredSegment[]): Promise<void> {
  if (segments.length === 0) return;
  await tx.query(
    "WITH blocks AS (DELETE FROM search_blocks WHERE segment_id = ANY($1)) DELETE FROM search_segments WHERE id = ANY($1)",
    [segments.map(({ id }) => id)],
  );
}
