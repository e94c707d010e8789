import { randomUUID } from "node:crypto";
import { hasBit } from "../../services/domain/search/bitmaps.ts";
import type { IndexedItem } from "../../services/domain/search/item-table.ts";
import { Merge } from "../../services/domain/search/merge.ts";
import { pagesWhere } from "../../services/domain/search/pages.ts";
import type { IndexView, StoredSegment } from "../../services/domain/search/stored-segment.ts";
import { liveWeightOf } from "../../services/domain/search/tiers.ts";
import type { Queryable } from "../database.ts";
import { blockParameters, cutKeys, INSERT_BLOCKS, readBlocks } from "./blocks.ts";
import { deleteSegments, insertSegment } from "./segments.ts";

/** About a megabyte, which takes some tens of milliseconds to merge. */
const BLOCKS_AT_ONCE = 600;

/** Each segment's items, by ordinal. */
export async function readItems(view: IndexView, segments: StoredSegment[]): Promise<IndexedItem[][]> {
  const lists = segments.map((): IndexedItem[] => []);
  const wanted = segments.flatMap((segment, index) =>
    pagesWhere(segment.items, () => true).map((page) => ({ segment, page, index })),
  );
  for (const [{ index }, table] of await view.pages(wanted)) lists[index]?.push(...table.items());
  return lists;
}

/**
 * Puts one segment in the place of these, with no trace of their dead entries or of those that `isGone` picks. They must
 * be settled and alike in format and retirement, and the transaction must hold the lock.
 */
export async function rewrite(
  tx: Queryable,
  tenantId: string,
  view: IndexView,
  segments: StoredSegment[],
  isGone: (item: IndexedItem) => boolean = () => false,
): Promise<void> {
  const lists = await readItems(view, segments);
  const inputs = (await view.open(segments, () => [])).map(({ segment, dead }, index) => {
    const items = (lists[index] ?? []).map((item, ordinal) => (hasBit(dead, ordinal) || isGone(item) ? null : item));
    return { items, weight: liveWeightOf({ ...segment, deadItems: items.filter((item) => !item).length }) };
  });
  const merge = new Merge(inputs.map(({ items }) => items));
  const [first] = segments;
  if (first && merge.items.length > 0) {
    const [id, segmentIds] = [randomUUID(), segments.map(({ id }) => id)];
    for (const [from, to] of await cutKeys(tx, segmentIds, BLOCKS_AT_ONCE)) {
      const blocks = await readBlocks(
        tx,
        segmentIds.map((segmentId) => ({ segmentId, from, to })),
      );
      await tx.query(INSERT_BLOCKS, blockParameters(id, merge.postings(from, to, blocks)));
    }
    // Merging saves bytes. Keeping the weight all the same stops the result from falling due again.
    const weight = inputs.reduce((sum, input) => sum + input.weight, 0);
    const { format, rebuiltTo } = first;
    await insertSegment(tx, tenantId, {
      id,
      format,
      rebuiltTo,
      weight,
      items: merge.items,
      replaces: null,
      postings: null,
    });
  }
  await deleteSegments(tx, segments);
}
