import type { Kind } from "../../../schemas/item.ts";
import { hasBit } from "./bitmaps.ts";
import { type ItemTable, newestFirst, UNDATED } from "./item-table.ts";
import type { Bounds } from "./pages.ts";

export const ORDERS = ["published", "arrived"] as const;
export type Order = (typeof ORDERS)[number];

/** An item's place in an order, newest first. In the order of arrival only its id counts, and `published` is 0. */
export interface Position {
  published: number;
  id: number;
}

export interface Filter {
  /** Null for every source. */
  sourceIds: Set<number> | null;
  kinds: Kind[] | null;
  /** On `published_at`, in milliseconds: from `since`, up to but not including `until`. */
  since: number | null;
  until: number | null;
}

const isBefore = (published: number, id: number, other: Position) =>
  published > other.published || (published === other.published && id > other.id);

const NOWHERE: Position = { published: UNDATED, id: 0 };
const EVERYWHERE: Position = { published: Number.POSITIVE_INFINITY, id: 0 };

/** Keeps the first `count` distinct positions after `after` that it is offered and that pass the filter. */
export class Shortlist {
  readonly count: number;
  /** What does not come before this cannot make the list. */
  #cutOff = NOWHERE;
  #positions: Position[] = [];
  readonly #filter: Filter;
  readonly #isByDate: boolean;
  readonly #after: Position;

  constructor({ sourceIds, kinds, since, until }: Filter, order: Order, after: Position | null, count: number) {
    // One shape of filter keeps the loop's compiled code valid.
    this.#filter = { sourceIds, kinds, since, until };
    this.#isByDate = order === "published";
    this.#after = after ?? EVERYWHERE;
    this.count = count;
  }

  /** No item within the bounds comes before this. */
  bestOf({ newest, lastId }: Bounds): Position {
    return { published: this.#isByDate ? newest : 0, id: lastId };
  }

  hasRoomFor({ published, id }: Position): boolean {
    return isBefore(published, id, this.#cutOff);
  }

  /** Whether an item within the bounds could make the list. */
  couldGainFrom({ oldest, newest, firstId, lastId }: Bounds): boolean {
    return (
      isBefore(this.#isByDate ? newest : 0, lastId, this.#cutOff) &&
      !isBefore(this.#isByDate ? oldest : 0, firstId + 1, this.#after) &&
      this.#isInTime(oldest, newest)
    );
  }

  /** Offers the items of a page whose bits are set. `first` is the ordinal at which the page begins. */
  sift(page: ItemTable, bitmap: Int32Array, first: number): void {
    const { sourceIds, kinds } = this.#filter;
    for (let ordinal = 0; ordinal < page.length; ordinal++) {
      if (!hasBit(bitmap, first + ordinal)) continue;
      const date = page.published(ordinal);
      const published = this.#isByDate ? date : 0;
      const id = page.id(ordinal);
      if (!isBefore(published, id, this.#cutOff) || isBefore(published, id + 1, this.#after)) continue;
      if (!this.#isInTime(date, date) || kinds?.includes(page.kind(ordinal)) === false) continue;
      if (sourceIds?.has(page.sourceId(ordinal)) === false) continue;
      if (this.#positions.push({ published, id }) >= 2 * this.count) this.trim();
    }
  }

  /** The list so far. */
  trim(): Position[] {
    this.#positions = this.#positions
      .sort(newestFirst)
      .filter(({ id, published }, at, sorted) => id !== sorted[at - 1]?.id || published !== sorted[at - 1]?.published)
      .slice(0, this.count);
    this.#cutOff = this.#positions[this.count - 1] ?? NOWHERE;
    return this.#positions;
  }

  #isInTime(oldest: number, newest: number): boolean {
    const { since, until } = this.#filter;
    return (since === null || newest >= since) && (until === null || (oldest < until && newest !== UNDATED));
  }
}
