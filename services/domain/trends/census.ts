import { groupBy } from "../keyed-lists.ts";
import { emptyBitmap, hasBit, setBit } from "../search/bitmaps.ts";
import type { Entry } from "../search/entries.ts";
import type { ItemTable } from "../search/item-table.ts";
import { boundsOfPage, PAGE_ITEMS, pagesWhere } from "../search/pages.ts";
import { type IndexView, inGroups, type Opened } from "../search/stored-segment.ts";
import { Totals } from "./counts.ts";
import { PLACES, Placer, type Scope } from "./placer.ts";
import type { PlacedPage, Tally } from "./tally.ts";

const { OUTSIDE, NO_DATE } = PLACES;

function deadOf({ segment, dead }: Opened, outdated: Entry[] = []): Int32Array {
  const all = emptyBitmap(segment.items);
  all.set(dead);
  for (const { ordinal } of outdated) setBit(all, ordinal);
  return all;
}

/** Counts the items of some periods, and shows them to the tallies. It keeps none, so its memory does not grow with them. */
export class Census {
  readonly totals = new Totals();
  undated = 0;
  readonly #placer: Placer;
  readonly #tallies: Tally[];
  readonly #periods = new Int32Array(PAGE_ITEMS);
  readonly #sources = new Int32Array(PAGE_ITEMS);

  constructor(scope: Scope, tallies: Tally[]) {
    this.#placer = new Placer(scope);
    this.#tallies = tallies;
  }

  /** In the order in which the totals number them. */
  get sourceIds(): number[] {
    return this.#placer.sourceIds;
  }

  /** `outdated` are the entries that have yet to be marked dead. */
  async take(view: IndexView, outdated: Entry[]): Promise<void> {
    const placer = this.#placer;
    const outdatedIn = groupBy(outdated, ({ holder }) => holder.segment.id);
    const plans = this.#tallies.flatMap(({ plans }) => plans);
    for (const group of inGroups(view.segments.filter((segment) => placer.mayPlace(segment)))) {
      const opened = await view.open(group, (segment) => (placer.overlaps(segment) ? plans : []));
      const wanted = opened.flatMap((one) => {
        const { segment, pageBounds, bitmaps } = one;
        const dead = deadOf(one, outdatedIn.get(segment.id));
        const pages = pagesWhere(segment.items, (page) => placer.mayPlace(boundsOfPage(segment, pageBounds, page)));
        return pages.map((page) => ({ segment, page, dead, bitmaps }));
      });
      for (const [{ segment, page, dead, bitmaps }, table] of await view.pages(wanted)) {
        const placed = this.#place(table, page * PAGE_ITEMS, dead, segment.rebuiltTo ?? -1);
        for (const [index, tally] of this.#tallies.entries())
          tally.add(placed, bitmaps[2 * index], bitmaps[2 * index + 1]);
      }
    }
  }

  #place(table: ItemTable, first: number, dead: Int32Array, rebuiltTo: number): PlacedPage {
    const [placer, periods, sources] = [this.#placer, this.#periods, this.#sources];
    for (let at = 0; at < table.length; at++) {
      periods[at] = OUTSIDE;
      if (hasBit(dead, first + at) || table.id(at) <= rebuiltTo) continue;
      const period = placer.place(table, at);
      const source = period === OUTSIDE ? OUTSIDE : placer.sourceIndex(table.sourceId(at));
      if (source === OUTSIDE) continue;
      periods[at] = period;
      sources[at] = source;
      if (period === NO_DATE) this.undated++;
      else this.totals.add(period, source);
    }
    return { table, first, periods, sources };
  }
}
