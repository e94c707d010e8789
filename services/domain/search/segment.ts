import type { Searchable } from "../query/document.ts";
import { forEachKey } from "../query/keys.ts";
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

/** Sorts (key, ordinal) pairs by key. It is stable, so each key's ordinals stay in order. */
function sortPairs(pairs: Int32Array): Int32Array {
  let from = pairs;
  let to: Int32Array = new Int32Array(pairs.length);
  const starts = new Int32Array(RADIX_MASK + 1);
  for (let shift = 0; shift < 31; shift += RADIX_BITS) {
    starts.fill(0);
    for (let at = 0; at < from.length; at += 2) {
      const digit = ((from[at] ?? 0) >>> shift) & RADIX_MASK;
      starts[digit] = (starts[digit] ?? 0) + 2;
    }
    for (let digit = 0, start = 0; digit <= RADIX_MASK; digit++) {
      const size = starts[digit] ?? 0;
      starts[digit] = start;
      start += size;
    }
    for (let at = 0; at < from.length; at += 2) {
      const key = from[at] ?? 0;
      const digit = (key >>> shift) & RADIX_MASK;
      const place = starts[digit] ?? 0;
      to[place] = key;
      to[place + 1] = from[at + 1] ?? 0;
      starts[digit] = place + 2;
    }
    [from, to] = [to, from];
  }
  return from;
}

const RECENT_KEYS = 2048;

function collectPairs(entries: Searchable[]): Int32Array {
  let pairs = new Int32Array(1024 * entries.length);
  let used = 0;
  let ordinal = 0;
  // Drops most of an item's repeated keys before they are sorted.
  const recent = new Int32Array(RECENT_KEYS).fill(-1);
  const add = (key: number) => {
    const slot = (key ^ (key >>> 11) ^ (key >>> 20)) & (RECENT_KEYS - 1);
    const last = recent[slot] ?? -1;
    if (last >= 0 && pairs[last + 1] === ordinal && pairs[last] === key) return;
    if (used === pairs.length) {
      const full = pairs;
      pairs = new Int32Array(used * 2);
      pairs.set(full);
    }
    recent[slot] = used;
    pairs[used++] = key;
    pairs[used++] = ordinal;
  };
  for (const entry of entries) {
    forEachKey(entry, add);
    ordinal++;
  }
  return pairs.subarray(0, used);
}

export function buildSegment(entries: (Searchable & { listing: Listing })[]): Segment {
  const pairs = sortPairs(collectPairs(entries));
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
