import type { Searchable } from "../query/document.ts";
import { KeyCollector } from "../query/keys.ts";
import { NO_MORE_KEYS, PostingsReader, PostingsWriter } from "./postings.ts";
import { type Listing, Roster } from "./roster.ts";

/** An inverted index of some items, which never changes once it is made. */
export interface Segment {
  roster: Roster;
  fences: Int32Array;
  postings: Buffer;
}

const RADIX_BITS = 11;
const RADIX_MASK = (1 << RADIX_BITS) - 1;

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
  const sorted = new Int32Array(pairs.length);
  distribute(pairs, sorted, low, 0);
  distribute(sorted, pairs, middle, RADIX_BITS);
  distribute(pairs, sorted, high, 2 * RADIX_BITS);
  return sorted;
}

export function buildSegment(entries: (Searchable & { listing: Listing })[]): Segment {
  const keys = new KeyCollector(entries.length);
  for (const [ordinal, entry] of entries.entries()) keys.add(entry, ordinal);
  const pairs = sortPairs(keys.pairs);
  const writer = new PostingsWriter(entries.length, pairs.length * 2);
  const ordinals = new Int32Array(entries.length);
  for (let at = 0; at < pairs.length; ) {
    const key = pairs[at] ?? 0;
    let count = 0;
    for (; at < pairs.length && pairs[at] === key; at += 2) {
      const ordinal = pairs[at + 1] ?? 0;
      if (count === 0 || ordinals[count - 1] !== ordinal) ordinals[count++] = ordinal;
    }
    writer.add(key, ordinals, count);
  }
  return { roster: Roster.of(entries.map(({ listing }) => listing)), ...writer.finish() };
}

/** One segment with the items of all these that `keep` accepts, and no trace of the others. */
export function mergeSegments(segments: Segment[], keep: (listing: Listing) => boolean = () => true): Segment {
  const kept: Listing[] = [];
  const inputs = segments.map(({ roster, postings }) => ({
    reader: new PostingsReader(postings, roster.length),
    renumbered: Int32Array.from(roster.listings(), (listing) => (keep(listing) ? kept.push(listing) - 1 : -1)),
  }));
  const writer = new PostingsWriter(
    kept.length,
    segments.reduce((sum, { postings }) => sum + postings.length, 0),
  );
  const ordinals = new Int32Array(segments.reduce((sum, { roster }) => sum + roster.length, 0));
  const heads = Int32Array.from(inputs, ({ reader }) => reader.key);
  for (let key = Math.min(NO_MORE_KEYS, ...heads); key !== NO_MORE_KEYS; ) {
    let count = 0;
    let next = NO_MORE_KEYS;
    for (let index = 0; index < heads.length; index++) {
      const input = heads[index] === key ? inputs[index] : undefined;
      if (input) {
        for (let at = count, end = input.reader.take(ordinals, count); at < end; at++) {
          const ordinal = input.renumbered[ordinals[at] ?? 0] ?? -1;
          if (ordinal >= 0) ordinals[count++] = ordinal;
        }
        heads[index] = input.reader.key;
      }
      next = Math.min(next, heads[index] ?? NO_MORE_KEYS);
    }
    if (count > 0) writer.add(key, ordinals, count);
    key = next;
  }
  return { roster: Roster.of(kept), ...writer.finish() };
}
