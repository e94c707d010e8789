// Keys for what an item is. They let a filter, or a search for the item itself, pass over most of a segment.
import { KINDS } from "../../../schemas/item.ts";
import type { KeyPlan, KeyRange } from "../query/key-plan.ts";
import { FACETS } from "../query/keys.ts";
import type { Filter } from "./candidates.ts";
import type { IndexedItem } from "./item-table.ts";

const VALUES = 2 ** 26;
const FIRST_KEYS = { kind: FACETS, source: FACETS + VALUES, item: FACETS + 2 * VALUES };
type Facet = keyof typeof FIRST_KEYS;

const keyOf = (facet: Facet, value: number) => FIRST_KEYS[facet] + (value % VALUES);

export const facetKeysOf = ({ id, sourceId, kind }: IndexedItem): number[] => [
  keyOf("kind", KINDS.indexOf(kind)),
  keyOf("source", sourceId),
  keyOf("item", id),
];

/** Each range is a read in every segment, and a facet has about this many blocks in a full one. */
const MOST_RANGES = 24;

/** The keys of the values from `lowest` to `highest`. */
export interface FacetRange extends KeyRange {
  lowest: number;
  highest: number;
}

/** The values as at most `most` runs, cut at their widest gaps. */
function runsOf(values: Float64Array, most: number): [number, number][] {
  const gapAfter = (at: number) => (values[at + 1] ?? Number.POSITIVE_INFINITY) - (values[at] ?? 0);
  const widest = values.map((_, at) => gapAfter(at)).sort();
  const tooNarrow = Math.max(1, widest.at(-most - 1) ?? 0);
  const runs: [number, number][] = [];
  for (let at = 0, start = 0; at < values.length; at++) {
    if (gapAfter(at) <= tooNarrow) continue;
    runs.push([values[start] ?? 0, values[at] ?? 0]);
    start = at + 1;
  }
  return runs;
}

export function facetRanges(facet: Facet, values: Iterable<number>, most = MOST_RANGES): FacetRange[] {
  const sorted = Float64Array.from(values).sort();
  const keys = new Set(Array.from(sorted, (value) => keyOf(facet, value)));
  const accepts = (key: number) => keys.has(key);
  return runsOf(sorted, most).map(([lowest, highest]) => {
    const wraps = Math.floor(lowest / VALUES) !== Math.floor(highest / VALUES);
    const [from, to] = [keyOf(facet, wraps ? 0 : lowest), keyOf(facet, wraps ? VALUES - 1 : highest)];
    return { type: "keys", from, to, accepts, lowest, highest };
  });
}

/** A search reads these in every segment that it opens, and wider ranges cost less than more of them. */
const MOST_SOURCE_RANGES = 4;

/** The plans that each of the filter's items has the keys of. */
export function planFilter({ sourceIds, kinds }: Filter): KeyPlan[] {
  const numbers = kinds?.map((kind) => KINDS.indexOf(kind));
  return [
    sourceIds && facetRanges("source", sourceIds, MOST_SOURCE_RANGES),
    numbers && facetRanges("kind", numbers, 1),
  ].flatMap((parts) => (parts ? { type: "or", parts } : []));
}

/** About how many blocks of a segment `planFilter`'s keys are in. */
export const blocksForFilter = ({ sourceIds, kinds }: Filter): number =>
  Math.min(MOST_RANGES, sourceIds?.size ?? 0) + (kinds ? 1 : 0);
