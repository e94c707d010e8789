import type { Kind } from "../../../schemas/item.ts";
import type { KeyPlan, KeyRange } from "../query/keys.ts";
import type { PostingsReader } from "./postings.ts";
import { type Roster, UNDATED } from "./roster.ts";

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

/** The ordinals of one segment that have the plan's keys, a bit each. */
export function bitmapOf(plan: KeyPlan, items: number, read: (range: KeyRange) => PostingsReader): Int32Array {
  const ordinals = new Int32Array(items);
  const evaluate = (node: KeyPlan): Int32Array => {
    const bitmap = new Int32Array((items + 31) >>> 5).fill(node.type === "and" ? -1 : 0);
    if (node.type !== "keys") {
      for (const part of node.parts.map(evaluate)) {
        for (let at = 0; at < bitmap.length; at++) {
          bitmap[at] = node.type === "and" ? (bitmap[at] ?? 0) & (part[at] ?? 0) : (bitmap[at] ?? 0) | (part[at] ?? 0);
        }
      }
      return bitmap;
    }
    for (const reader = read(node); reader.key <= node.to; ) {
      const wanted = reader.key >= node.from;
      const count = reader.take(ordinals, 0);
      for (let at = 0; wanted && at < count; at++) {
        const ordinal = ordinals[at] ?? 0;
        bitmap[ordinal >>> 5] = (bitmap[ordinal >>> 5] ?? 0) | (1 << ordinal);
      }
    }
    return bitmap;
  };
  return evaluate(plan);
}

export interface Candidates {
  roster: Roster;
  bitmap: Int32Array;
}

function passes(roster: Roster, ordinal: number, { sourceIds, kinds, since, until }: Filter): boolean {
  const published = roster.published(ordinal);
  if (since !== null && published < since) return false;
  if (until !== null && (published >= until || published === UNDATED)) return false;
  return (!kinds || kinds.includes(roster.kind(ordinal))) && (!sourceIds || sourceIds.has(roster.sourceId(ordinal)));
}

const isBefore = (published: number, id: number, other: Position) =>
  published > other.published || (published === other.published && id > other.id);

function firstOf(positions: Position[], count: number): Position[] {
  return positions
    .sort((a, b) => (a.published === b.published ? b.id - a.id : b.published - a.published))
    .filter(({ id, published }, at, sorted) => id !== sorted[at - 1]?.id || published !== sorted[at - 1]?.published)
    .slice(0, count);
}

/** The first `count` distinct candidates that come after `after`. Give the newest segments first: it prunes sooner. */
export function nextPositions(
  segments: Candidates[],
  filter: Filter,
  order: Order,
  after: Position | null,
  count: number,
) {
  let best: Position[] = [];
  let worst: Position | undefined;
  for (const { roster, bitmap } of segments) {
    for (let at = bitmap.length - 1; at >= 0; at--) {
      for (let bits = bitmap[at] ?? 0; bits; ) {
        const bit = 31 - Math.clz32(bits);
        bits ^= 1 << bit;
        const ordinal = at * 32 + bit;
        const published = order === "published" ? roster.published(ordinal) : 0;
        const id = roster.id(ordinal);
        if (worst && !isBefore(published, id, worst)) continue;
        if (after && isBefore(published, id + 1, after)) continue;
        if (!passes(roster, ordinal, filter) || best.push({ published, id }) < 2 * count) continue;
        best = firstOf(best, count);
        worst = best[count - 1];
      }
    }
  }
  return firstOf(best, count);
}
