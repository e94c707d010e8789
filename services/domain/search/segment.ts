import type { Searchable } from "../query/document.ts";
import { KeyCollector } from "../query/keys.ts";
import { facetKeysOf } from "./facets.ts";
import { type IndexedItem, newestFirst } from "./item-table.ts";
import { type Postings, PostingsWriter } from "./postings.ts";

/** An inverted index of some items, which are newest first. */
export interface Segment {
  items: IndexedItem[];
  postings: Postings;
}

const RADIX_BITS = 11;
const RADIX_MASK = (1 << RADIX_BITS) - 1;

// Kept between batches: allocating megabytes for each would set off a full garbage collection every few batches.
const keys = new KeyCollector();
let spare = new Int32Array(0);

function increment(counts: Int32Array, digit: number): void {
  counts[digit] = (counts[digit] ?? 0) + 1;
}

/** Copies the pairs in the order of one digit of their keys. `counts` says how many have each digit. */
function distribute(from: Int32Array, to: Int32Array, counts: Int32Array, shift: number): void {
  for (let digit = 0, start = 0; digit <= RADIX_MASK; digit++) {
    const count = counts[digit] ?? 0;
    counts[digit] = start;
    start += 2 * count;
  }
  for (let at = 0; at < from.length; at += 2) {
    const key = from[at] ?? 0;
    const digit = (key >> shift) & RADIX_MASK;
    const place = counts[digit] ?? 0;
    to[place] = key;
    to[place + 1] = from[at + 1] ?? 0;
    counts[digit] = place + 2;
  }
}

/** A radix sort of (key, ordinal) pairs by key. It is stable, so each key's ordinals stay in order. */
function sortPairs(pairs: Int32Array): Int32Array {
  const low = new Int32Array(RADIX_MASK + 1);
  const middle = new Int32Array(RADIX_MASK + 1);
  const high = new Int32Array(RADIX_MASK + 1);
  for (let at = 0; at < pairs.length; at += 2) {
    const key = pairs[at] ?? 0;
    increment(low, key & RADIX_MASK);
    increment(middle, (key >> RADIX_BITS) & RADIX_MASK);
    increment(high, key >> (2 * RADIX_BITS));
  }
  if (spare.length < pairs.length) spare = new Int32Array(2 * pairs.length);
  let [from, to]: [Int32Array, Int32Array] = [pairs, spare.subarray(0, pairs.length)];
  for (const [place, counts] of [low, middle, high].entries()) {
    const isAllOneDigit = counts[((from[0] ?? 0) >> (place * RADIX_BITS)) & RADIX_MASK] === pairs.length / 2;
    if (isAllOneDigit) continue;
    distribute(from, to, counts, place * RADIX_BITS);
    [from, to] = [to, from];
  }
  return from;
}

function writeSorted(pairs: Int32Array, writer: PostingsWriter, ordinals: Int32Array): void {
  let key = pairs[0] ?? 0;
  let previous = -1;
  let count = 0;
  for (let at = 0; at < pairs.length; at += 2) {
    const ordinal = pairs[at + 1] ?? 0;
    if (pairs[at] !== key) {
      writer.add(key, ordinals, count);
      key = pairs[at] ?? 0;
      count = 0;
    } else if (ordinal === previous) continue;
    ordinals[count++] = ordinal;
    previous = ordinal;
  }
  if (count > 0) writer.add(key, ordinals, count);
}

export function buildSegment(entries: (Searchable & { indexed: IndexedItem })[]): Segment {
  const sorted = entries.toSorted((a, b) => newestFirst(a.indexed, b.indexed));
  keys.clear();
  for (const [ordinal, entry] of sorted.entries()) {
    keys.add(entry, ordinal);
    for (const key of facetKeysOf(entry.indexed)) keys.addFacet(key, ordinal);
  }
  const { filings } = keys;
  const writer = new PostingsWriter(sorted.length, 2 * filings.reduce((sum, { length }) => sum + length, 0));
  const ordinals = new Int32Array(sorted.length);
  for (const pairs of filings) writeSorted(sortPairs(pairs), writer, ordinals);
  return { items: sorted.map(({ indexed }) => indexed), postings: writer.finish() };
}
