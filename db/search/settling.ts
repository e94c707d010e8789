// A new segment names the items that it replaces. Settling it marks their earlier entries dead.
import { groupBy } from "../../services/domain/keyed-lists.ts";
import { emptyBitmap, setBit } from "../../services/domain/search/bitmaps.ts";
import { type Entry, findOutdated, type Replacement } from "../../services/domain/search/entries.ts";
import type { IndexView } from "../../services/domain/search/stored-segment.ts";
import type { Queryable } from "../database.ts";
import { bytesOf, deleteSegments, listSegments } from "./segments.ts";
import { viewIndex } from "./view.ts";

const REPLACED_AT_ONCE = 100_000;

/** Of the view's segments that are not settled, in the order of their numbers, until they name `most` items. */
export async function readReplacements(tx: Queryable, view: IndexView, most: number | null = null) {
  const ids = view.segments.filter(({ isSettled }) => !isSettled).map(({ id }) => id);
  if (ids.length === 0) return [];
  return tx.query<Replacement & { id: string }>(
    `SELECT id, number, to_json(replaces) AS replaces
     FROM (SELECT id, number, replaces, sum(cardinality(replaces)) OVER (ORDER BY number) - cardinality(replaces) AS before
           FROM search_segments WHERE id = ANY($1)) unsettled
     WHERE (before >= $2) IS NOT TRUE ORDER BY number`,
    [ids, most],
  );
}

async function markDead(tx: Queryable, entries: Entry[]): Promise<void> {
  if (entries.length === 0) return;
  const marked = [...groupBy(entries, ({ holder }) => holder)].map(([holder, own]) => {
    const dead = emptyBitmap(holder.segment.items);
    dead.set(holder.dead);
    for (const { ordinal } of own) setBit(dead, ordinal);
    return { id: holder.segment.id, dead: bytesOf(dead), count: own.length };
  });
  await tx.query(
    `UPDATE search_segments s SET dead = marked.dead, dead_items = dead_items + count
     FROM unnest($1::uuid[], $2::bytea[], $3::integer[]) AS marked (id, dead, count) WHERE s.id = marked.id AND s.id = ANY($1)`,
    [marked.map(({ id }) => id), marked.map(({ dead }) => dead), marked.map(({ count }) => count)],
  );
}

/** Settles the oldest segments that need it, and says whether others are waiting. The transaction must hold the lock. */
export async function settle(tx: Queryable, tenantId: string): Promise<boolean> {
  const view = await viewIndex(tx, tenantId);
  const replacements = await readReplacements(tx, view, REPLACED_AT_ONCE);
  if (replacements.length === 0) return false;
  await markDead(tx, await findOutdated(view, replacements));
  await tx.query("UPDATE search_segments SET replaces = NULL WHERE id = ANY($1)", [replacements.map(({ id }) => id)]);
  const spent = (await listSegments(tx, tenantId)).filter(
    ({ isSettled, rebuiltTo, items, deadItems }) => isSettled && rebuiltTo === null && items === deadItems,
  );
  await deleteSegments(tx, spent);
  return replacements.length < view.segments.filter(({ isSettled }) => !isSettled).length;
}
