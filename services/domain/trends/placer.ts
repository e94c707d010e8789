import type { Kind } from "../../../schemas/item.ts";
import { type ItemTable, UNDATED } from "../search/item-table.ts";
import type { Bounds } from "../search/pages.ts";
import type { Period } from "./periods.ts";

/** An item's place is the index of its period, or one of these. */
const OUTSIDE = -1;
const NO_DATE = -2;
/** V8 reads an exported constant from memory each time, so the loops use their own. */
export const PLACES = { OUTSIDE, NO_DATE };

export interface Scope {
  periods: Period[];
  kinds: Kind[] | null;
  hasSource(id: number): boolean;
}

/** Gives items their places, and numbers their sources as it meets them. */
export class Placer {
  readonly sourceIds: number[] = [];
  readonly #scope: Scope;
  /** Where each period begins, and then where the last one ends. */
  readonly #edges: Float64Array;
  readonly #sourceIndexes = new Map<number, number>();
  // The index lists items by date, so the last answer is tried first.
  #period = 0;

  constructor(scope: Scope) {
    this.#scope = scope;
    this.#edges = Float64Array.from([...scope.periods.map(({ since }) => since), scope.periods.at(-1)?.until ?? 0]);
  }

  /** Its index in `sourceIds`, or OUTSIDE. */
  sourceIndex(id: number): number {
    let index = this.#sourceIndexes.get(id);
    if (index === undefined) {
      index = this.#scope.hasSource(id) ? this.sourceIds.push(id) - 1 : OUTSIDE;
      this.#sourceIndexes.set(id, index);
    }
    return index;
  }

  place(table: ItemTable, ordinal: number): number {
    const isOfKind = this.#scope.kinds?.includes(table.kind(ordinal)) ?? true;
    return isOfKind ? this.#placeOfDate(table.published(ordinal)) : OUTSIDE;
  }

  /** Whether an item within the bounds could be in a period. */
  overlaps({ oldest, newest }: Bounds): boolean {
    return newest >= (this.#edges[0] ?? 0) && oldest < (this.#edges.at(-1) ?? 0);
  }

  /** Whether one could have any place but OUTSIDE. */
  mayPlace(bounds: Bounds): boolean {
    return bounds.oldest === UNDATED || this.overlaps(bounds);
  }

  #placeOfDate(ms: number): number {
    const edges = this.#edges;
    if (ms >= (edges[this.#period] ?? 0) && ms < (edges[this.#period + 1] ?? 0)) return this.#period;
    const since = edges[0] ?? 0;
    const until = edges[edges.length - 1] ?? 0;
    if (ms < since || ms >= until) return ms === UNDATED ? NO_DATE : OUTSIDE;
    // Periods are nearly of one length, so this is the right one or its neighbour.
    let period = Math.floor(((ms - since) / (until - since)) * (edges.length - 1));
    while (ms < (edges[period] ?? since)) period--;
    while (ms >= (edges[period + 1] ?? until)) period++;
    this.#period = period;
    return period;
  }
}
