// A segment's item table is read a page at a time. A page's bounds say whether that is worth it.
import type { IndexedItem } from "./item-table.ts";

export const PAGE_ITEMS = 128;
const WORDS_PER_PAGE = PAGE_ITEMS / 32;

/** No item of a segment, or of a page, lies outside these. */
export interface Bounds {
  oldest: number;
  newest: number;
  firstId: number;
  lastId: number;
}

const CELLS = 4;

const pagesFor = (items: number): number => Math.ceil(items / PAGE_ITEMS);

export function boundsOf(items: IndexedItem[]): Bounds {
  let [oldest, newest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  let [firstId, lastId] = [Number.MAX_SAFE_INTEGER, 0];
  for (const { id, published } of items) {
    oldest = Math.min(oldest, published);
    newest = Math.max(newest, published);
    firstId = Math.min(firstId, id);
    lastId = Math.max(lastId, id);
  }
  return { oldest, newest, firstId, lastId };
}

/** Empty for a single page, whose bounds are the segment's. */
export function pageBoundsOf(items: IndexedItem[]): Float64Array {
  const cells = new Float64Array(items.length > PAGE_ITEMS ? CELLS * pagesFor(items.length) : 0);
  for (let page = 0; page < cells.length / CELLS; page++) {
    const { oldest, newest, firstId, lastId } = boundsOf(items.slice(page * PAGE_ITEMS, (page + 1) * PAGE_ITEMS));
    cells.set([oldest, newest, firstId, lastId], CELLS * page);
  }
  return cells;
}

export const boundsOfPage = (segment: Bounds, pageBounds: Float64Array, page: number): Bounds => ({
  oldest: pageBounds[CELLS * page] ?? segment.oldest,
  newest: pageBounds[CELLS * page + 1] ?? segment.newest,
  firstId: pageBounds[CELLS * page + 2] ?? segment.firstId,
  lastId: pageBounds[CELLS * page + 3] ?? segment.lastId,
});

export function hasBitsInPage(bitmap: Int32Array, page: number): boolean {
  const end = Math.min(bitmap.length, (page + 1) * WORDS_PER_PAGE);
  for (let at = page * WORDS_PER_PAGE; at < end; at++) if (bitmap[at] !== 0) return true;
  return false;
}

export function pagesWhere(items: number, isWanted: (page: number) => boolean): number[] {
  const pages = [];
  for (let page = 0; page * PAGE_ITEMS < items; page++) if (isWanted(page)) pages.push(page);
  return pages;
}
