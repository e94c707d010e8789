// Lists a search's candidates in order, reading only the segments and pages that could hold the next ones.
import { LRUCache } from "lru-cache";
import type { KeyPlan } from "../query/key-plan.ts";
import { clearBits } from "./bitmaps.ts";
import { type Filter, type Order, type Position, Shortlist } from "./candidates.ts";
import { blocksForFilter, planFilter } from "./facets.ts";
import { newestFirst } from "./item-table.ts";
import { boundsOfPage, hasBitsInPage, PAGE_ITEMS, pagesWhere } from "./pages.ts";
import { type IndexView, inGroups, type Opened, type PageOf, type StoredSegment } from "./stored-segment.ts";

export interface Route {
  plan: KeyPlan;
  filter: Filter;
  order: Order;
  after: Position | null;
}

/** Each read takes more than the last, so that a search that ends early reads little, and a long one asks seldom. */
function growing(first: number, most: number): () => number {
  let reads = 0;
  return () => Math.min(most, first * 3 ** reads++);
}

const REMEMBERED_SEGMENTS = 2048;
/** A filter whose keys are in no more blocks than this costs too little to be worth putting off. */
const FEW_BLOCKS = 2;

interface Page extends PageOf {
  bitmap: Int32Array;
  /** None of its items comes before this. */
  best: Position;
}

function pagesWithRoom({ segment, pageBounds, bitmaps }: Opened, list: Shortlist): Page[] {
  const boundsOf = (page: number) => boundsOfPage(segment, pageBounds, page);
  return bitmaps.flatMap((bitmap) =>
    pagesWhere(32 * bitmap.length, (page) => hasBitsInPage(bitmap, page) && list.couldGainFrom(boundsOf(page))).map(
      (page) => ({ segment, page, bitmap, best: list.bestOf(boundsOf(page)) }),
    ),
  );
}

/** It may be given another view each time, so nothing is held in the database while its candidates are checked. */
export class Walk {
  readonly #route: Route;
  readonly #opened = new LRUCache<string, Opened>({ max: REMEMBERED_SEGMENTS });
  #after: Position | null;
  /** Whether the filter's keys are read too. If not, it is applied only to the pages. */
  #isNarrowed: boolean;

  constructor(route: Route) {
    this.#route = route;
    this.#after = route.after;
    this.#isNarrowed = blocksForFilter(route.filter) <= FEW_BLOCKS;
  }

  /** The next `count` distinct candidates, or fewer at the end. */
  async next(view: IndexView, count: number): Promise<Position[]> {
    const { filter, order } = this.#route;
    const list = new Shortlist(filter, order, this.#after, count);
    if (!(await this.#fill(list, view))) {
      this.#isNarrowed = true;
      this.#opened.clear();
      await this.#fill(list, view);
    }
    const positions = list.trim();
    this.#after = positions.at(-1) ?? this.#after;
    return positions;
  }

  /** Gives up once the pages have cost more than the filter's keys would have. */
  async #fill(list: Shortlist, view: IndexView): Promise<boolean> {
    const segments = view.segments
      .filter((segment) => segment.items > segment.deadItems && list.couldGainFrom(segment))
      .sort((a, b) => newestFirst(list.bestOf(a), list.bestOf(b)));
    let allowance = list.count;
    for (const group of inGroups(segments, growing(100_000, 5_000_000))) {
      const promising = group.filter((segment) => list.couldGainFrom(segment));
      allowance += promising.length * blocksForFilter(this.#route.filter);
      const pages = (await this.#open(view, promising))
        .flatMap((opened) => pagesWithRoom(opened, list))
        .sort((a, b) => newestFirst(a.best, b.best));
      for (const size = growing(48, 1024); pages.length > 0; list.trim()) {
        const wanted = pages.splice(0, size()).filter(({ best }) => list.hasRoomFor(best));
        if (wanted.length === 0) break;
        if (allowance < 0 && !this.#isNarrowed) return false;
        allowance -= wanted.length;
        for (const [{ page, bitmap }, table] of await view.pages(wanted)) list.sift(table, bitmap, page * PAGE_ITEMS);
      }
    }
    return true;
  }

  async #open(view: IndexView, segments: StoredSegment[]): Promise<Opened[]> {
    const known = segments.flatMap(({ id }) => this.#opened.get(id) ?? []);
    const unknown = segments.filter(({ id }) => !this.#opened.has(id));
    if (unknown.length === 0) return known;
    const { plan, filter } = this.#route;
    const plans: KeyPlan[] = [{ type: "and", parts: this.#isNarrowed ? [plan, ...planFilter(filter)] : [plan] }];
    const opened = await view.open(unknown, () => plans);
    for (const one of opened) {
      for (const bitmap of one.bitmaps) clearBits(bitmap, one.dead);
      this.#opened.set(one.segment.id, one);
    }
    return [...known, ...opened];
  }
}
