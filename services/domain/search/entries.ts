// An entry is one version of an item in one segment.
import { hasBit } from "./bitmaps.ts";
import { facetRanges } from "./facets.ts";
import { hasBitsInPage, PAGE_ITEMS, pagesWhere } from "./pages.ts";
import { type IndexView, inGroups, type Opened, type StoredSegment } from "./stored-segment.ts";

export interface Entry {
  id: number;
  holder: Opened;
  ordinal: number;
}

export const isDead = ({ holder, ordinal }: Entry): boolean => hasBit(holder.dead, ordinal);

/** Every entry that these segments have of the items, dead or not. */
export async function findEntries(view: IndexView, segments: StoredSegment[], ids: Set<number>): Promise<Entry[]> {
  const ranges = facetRanges("item", ids);
  const rangesIn = ({ firstId, lastId }: StoredSegment) =>
    ranges.filter(({ lowest, highest }) => lowest <= lastId && highest >= firstId);
  const entries: Entry[] = [];
  for (const group of inGroups(segments.filter((segment) => rangesIn(segment).length > 0))) {
    const opened = await view.open(group, (segment) => [{ type: "or", parts: rangesIn(segment) }]);
    const wanted = opened.flatMap((holder) => {
      const { segment, bitmaps } = holder;
      const pages = pagesWhere(segment.items, (page) => bitmaps.some((bitmap) => hasBitsInPage(bitmap, page)));
      return pages.map((page) => ({ segment, page, holder }));
    });
    for (const [{ holder, page }, table] of await view.pages(wanted)) {
      for (let at = 0; at < table.length; at++) {
        if (ids.has(table.id(at))) entries.push({ id: table.id(at), holder, ordinal: page * PAGE_ITEMS + at });
      }
    }
  }
  return entries;
}

/** A segment that has yet to be settled, and the items whose earlier entries it outdates. */
export interface Replacement {
  number: number;
  replaces: number[];
}

/** The entries that are outdated and not yet marked dead. Give the replacements in the order of their numbers. */
export async function findOutdated(view: IndexView, replacements: Replacement[]): Promise<Entry[]> {
  const latest = new Map<number, number>();
  for (const { number, replaces } of replacements) for (const id of replaces) latest.set(id, number);
  const entries = await findEntries(view, view.segments, new Set(latest.keys()));
  return entries.filter((entry) => !isDead(entry) && entry.holder.segment.number < (latest.get(entry.id) ?? 0));
}
