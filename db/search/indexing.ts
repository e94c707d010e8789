import { append } from "../../services/domain/keyed-lists.ts";
import { ItemTable, publishedOf } from "../../services/domain/search/item-table.ts";
import { buildSegment, mergeSegments, type Segment } from "../../services/domain/search/segment.ts";
import { dueForMerge, FULL_WEIGHT, weightOf } from "../../services/domain/search/tiers.ts";
import type { Queryable } from "../database.ts";
import type { StoredChange } from "../items/heads.ts";

export type IndexedChange = Pick<StoredChange, "tenantId" | "itemId" | "entry">;

export interface HeaderRow {
  item_table: Buffer;
  block_index: Buffer;
}

const bytesOf = (cells: ArrayBufferView) => Buffer.from(cells.buffer, cells.byteOffset, cells.byteLength);
// A Buffer may start anywhere in its pool, and wider cells must be aligned.
const aligned = (bytes: Buffer) => new Uint8Array(bytes).buffer;

export function headerOf({ item_table, block_index }: HeaderRow): Omit<Segment, "postings"> {
  return {
    itemTable: new ItemTable(new Float64Array(aligned(item_table))),
    blockIndex: new Int32Array(aligned(block_index)),
  };
}

/** Also returns the tenant's segments that may yet be merged, this one among them. */
function insertSegment(
  tx: Queryable,
  tenantId: string,
  segment: Segment,
  weight = weightOf(segment),
): Promise<{ id: string; weight: number }[]> {
  const items = segment.itemTable.items();
  return tx.query(
    `WITH added AS (
       INSERT INTO search_segments (tenant_id, weight, last_item_id, source_ids, item_table, block_index, postings)
       VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id, weight
     )
     SELECT * FROM added UNION ALL SELECT id, weight FROM search_segments WHERE tenant_id = $1 AND weight < $8`,
    [
      tenantId,
      weight,
      items.reduce((last, { id }) => Math.max(last, id), 0),
      segment.itemTable.sourceIds(),
      bytesOf(segment.itemTable.cells),
      bytesOf(segment.blockIndex),
      segment.postings,
      FULL_WEIGHT,
    ],
  );
}

/** Deletes segments and returns them, oldest first. One that another transaction has taken is left out. */
async function takeSegments(
  tx: Queryable,
  ids: string[],
  ifLocked: "wait" | "skip",
): Promise<(Segment & { weight: number })[]> {
  // pg reads bytea as hexadecimal, which is half as long again as base64.
  const rows = await tx.query<HeaderRow & { postings: string; weight: number; last_item_id: number }>(
    `DELETE FROM search_segments
     WHERE id = ANY(ARRAY(SELECT id FROM search_segments WHERE id = ANY($1) FOR UPDATE ${ifLocked === "skip" ? "SKIP LOCKED" : ""}))
     RETURNING weight, last_item_id, item_table, block_index, encode(postings, 'base64') AS postings`,
    [ids],
  );
  return rows
    .sort((a, b) => a.last_item_id - b.last_item_id)
    .map((row) => ({ ...headerOf(row), weight: row.weight, postings: Buffer.from(row.postings, "base64") }));
}

/**
 * Makes the changes searchable once the caller's transaction commits. What an edit or a withdrawal leaves behind in older
 * segments is harmless, since a search checks each candidate against the item as it is now.
 */
export async function indexItems(tx: Queryable, changes: IndexedChange[]): Promise<void> {
  const byTenant = new Map<string, Parameters<typeof buildSegment>[0]>();
  for (const { tenantId, itemId, entry } of changes) {
    if (!entry) continue;
    const { source_id, kind, published_at } = entry.item;
    const indexed = { id: itemId, sourceId: source_id, kind, published: publishedOf(published_at) };
    append(byTenant, tenantId, { item: entry.item, details: entry.details, indexed });
  }
  for (const [tenantId, entries] of byTenant) {
    const due = dueForMerge(await insertSegment(tx, tenantId, buildSegment(entries)));
    if (due.length === 0) continue;
    const taken = await takeSegments(
      tx,
      due.map(({ id }) => id),
      "skip",
    );
    if (taken.length === 0) continue;
    // Merging saves bytes. Keeping the weight all the same stops the result from falling due again.
    const weight = taken.reduce((sum, segment) => sum + segment.weight, 0);
    await insertSegment(tx, tenantId, mergeSegments(taken), weight);
  }
}

/**
 * Rewrites every segment that holds one of the source's items without them. Call it in a transaction, once the source
 * can gain no more items.
 */
export async function eraseFromIndex(tx: Queryable, sourceId: number): Promise<void> {
  // Asking again each time also finds a segment that a merge made in the meantime.
  for (;;) {
    const [holder] = await tx.query<{ id: string; tenant_id: string }>(
      `SELECT id, tenant_id FROM search_segments
       WHERE tenant_id = (SELECT tenant_id FROM sources WHERE id = $1) AND $1 = ANY(source_ids) LIMIT 1`,
      [sourceId],
    );
    if (!holder) return;
    const rest = mergeSegments(await takeSegments(tx, [holder.id], "wait"), (item) => item.sourceId !== sourceId);
    if (rest.itemTable.length > 0) await insertSegment(tx, holder.tenant_id, rest);
  }
}
