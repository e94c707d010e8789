import type { Segment } from "./segment.ts";

/**
 * Segments lighter than a tier's limit are merged once they together reach it. An item is thus rewritten three times at
 * most, however it arrives, and a search reads one segment per FULL_WEIGHT items and fewer than a hundred small ones.
 */
const TIERS = [16, 384, 12_288];
export const FULL_WEIGHT = Math.max(...TIERS);

const BYTES_PER_WEIGHT = 2048;

/** Its items, or more if they are very long, so that a merge has a bound in bytes too. */
export const weightOf = ({ itemTable, postings }: Segment): number =>
  Math.max(itemTable.length, Math.floor(postings.length / BYTES_PER_WEIGHT));

/** The segments that are due to become one; usually none. */
export function dueForMerge<Weighed extends { weight: number }>(segments: Weighed[]): Weighed[] {
  for (const limit of TIERS.toReversed()) {
    const lighter = segments.filter(({ weight }) => weight < limit);
    if (lighter.reduce((sum, { weight }) => sum + weight, 0) >= limit) return lighter;
  }
  return [];
}
