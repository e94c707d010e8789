import type { Searchable } from "../query/document.ts";
import { KeyCollector } from "../query/keys.ts";
import { type IndexedItem, ItemTable } from "./item-table.ts";
import { NO_MORE_KEYS, PostingsReader, PostingsWriter } from "./postings.ts";

/** An inverted index of some items, which never changes once it is made. */
export interface Segment {
  itemTable: ItemTable;
  blockIndex: Int32Array;
  postings: Buffer;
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
  const sorted = spare.subarray(0, pairs.length);
  distribute(pairs, sorted, low, 0);
  distribute(sorted, pairs, middle, RADIX_BITS);
  distribute(pairs, sorted, high, 2 * RADIX_BITS);
  return sorted;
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
  keys.clear();
  for (const [ordinal, entry] of entries.entries()) keys.add(entry, ordinal);
  const pairs = sortPairs(keys.pairs);
  const writer = new PostingsWriter(entries.length, pairs.length);
  writeSorted(pairs, writer, new Int32Array(entries.length));
  return { itemTable: ItemTable.of(entries.map(({ indexed }) => indexed)), ...writer.finish() };
}

interface MergeInput {
  reader: PostingsReader;
  /** Each ordinal's new one, or -1 to drop it. */
  renumbered: Int32Array;
}

/** Adds the input's kept ordinals under its current key to the `count` already there, and returns the new count. */
function takeKept({ reader, renumbered }: MergeInput, ordinals: Int32Array, count: number): number {
  let kept = count;
  for (let at = count, end = reader.take(ordinals, count); at < end; at++) {
    const ordinal = renumbered[ordinals[at] ?? 0] ?? -1;
    if (ordinal >= 0) ordinals[kept++] = ordinal;
  }
  return kept;
}

/** Writes one key from every input that is at it, and returns the next. `heads` are the inputs' current keys. */
function mergeKey(
  key: number,
  inputs: MergeInput[],
  heads: Int32Array,
  ordinals: Int32Array,
  writer: PostingsWriter,
): number {
  let count = 0;
  let next = NO_MORE_KEYS;
  for (let index = 0; index < heads.length; index++) {
    let head = heads[index] ?? NO_MORE_KEYS;
    const input = head === key ? inputs[index] : undefined;
    if (input) {
      count = takeKept(input, ordinals, count);
      head = input.reader.key;
      heads[index] = head;
    }
    // The lesser of the two, without a branch: the processor could not predict one, and this is the innermost loop.
    next += (head - next) & ((head - next) >> 31);
  }
  if (count > 0) writer.add(key, ordinals, count);
  return next;
}

/** One segment with the items of all these that `keep` accepts, and no trace of the others. */
export function mergeSegments(segments: Segment[], keep: (indexed: IndexedItem) => boolean = () => true): Segment {
  const kept: IndexedItem[] = [];
  const inputs = segments.map(({ itemTable, postings }) => ({
    reader: new PostingsReader(postings, itemTable.length),
    renumbered: Int32Array.from(itemTable.items(), (indexed) => (keep(indexed) ? kept.push(indexed) - 1 : -1)),
  }));
  const writer = new PostingsWriter(
    kept.length,
    segments.reduce((sum, { postings }) => sum + postings.length, 0),
  );
  const ordinals = new Int32Array(segments.reduce((sum, { itemTable }) => sum + itemTable.length, 0));
  const heads = Int32Array.from(inputs, ({ reader }) => reader.key);
  for (let key = 0; key !== NO_MORE_KEYS; ) key = mergeKey(key, inputs, heads, ordinals, writer);
  return { itemTable: ItemTable.of(kept), ...writer.finish() };
}
