import type { Segment } from "./segment.ts";
import type { StoredSegment } from "./stored-segment.ts";

/**
 * Light segments are merged once they together reach a tier's limit. A search thus has one segment for each
 * FULL_WEIGHT items, and about a hundred small ones at most. Larger ones would make an erasure slow, as it rewrites them.
 */
const TIERS = [16, 512, 32_768];
export const FULL_WEIGHT = Math.max(...TIERS);

/** A merge looks at each of its inputs for every key. */
const MOST_MERGED = 128;
const MOST_DEAD_SHARE = 0.5;
const BYTES_PER_WEIGHT = 2048;

/** Its items, or more if they are very long, so that a merge has a bound in bytes too. */
export const weightOf = ({ items, postings }: Segment): number =>
  Math.max(items.length, Math.floor(postings.bytes.length / BYTES_PER_WEIGHT));

type Weighed = Pick<StoredSegment, "weight" | "items" | "deadItems">;

export const liveWeightOf = ({ weight, items, deadItems }: Weighed): number =>
  Math.ceil((weight * (items - deadItems)) / Math.max(1, items));

/** Only segments under half of the limit count, so that each merge at least doubles what it rewrites. */
function reaching<One extends Weighed>(limit: number, segments: One[]): One[] | null {
  const taken = [];
  let sum = 0;
  for (const segment of segments) {
    if (2 * liveWeightOf(segment) >= limit) continue;
    sum += liveWeightOf(segment);
    if (taken.push(segment) === MOST_MERGED || sum >= FULL_WEIGHT) break;
  }
  return sum >= limit ? taken : null;
}

/** Of segments that are given oldest first, those that are due to become one without their dead; usually none. */
export function dueForMerge<One extends Weighed>(segments: One[]): One[] {
  for (const limit of TIERS.toReversed()) {
    const due = reaching(limit, segments);
    if (due) return due;
  }
  const wasteful = segments.find(({ items, deadItems }) => deadItems >= items * MOST_DEAD_SHARE);
  return wasteful ? [wasteful] : [];
}
