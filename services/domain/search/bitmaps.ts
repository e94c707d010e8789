// Sets of a segment's ordinals, a bit each.
import type { KeyPlan, KeyRange } from "../query/key-plan.ts";
import { type Block, PostingsReader } from "./postings.ts";

export const emptyBitmap = (items: number): Int32Array => new Int32Array((items + 31) >>> 5);

function setAll(bitmap: Int32Array, items: number): Int32Array {
  bitmap.fill(-1);
  if (items % 32 > 0) bitmap[bitmap.length - 1] = ~(-1 << items);
  return bitmap;
}

export const hasBit = (bitmap: Int32Array, ordinal: number): boolean =>
  ((bitmap[ordinal >>> 5] ?? 0) & (1 << ordinal)) !== 0;

export function setBit(bitmap: Int32Array, ordinal: number): void {
  bitmap[ordinal >>> 5] = (bitmap[ordinal >>> 5] ?? 0) | (1 << ordinal);
}

export function clearBits(bitmap: Int32Array, bits: Int32Array): void {
  const end = Math.min(bitmap.length, bits.length);
  for (let at = 0; at < end; at++) bitmap[at] = (bitmap[at] ?? 0) & ~(bits[at] ?? 0);
}

/** Leaves in `bitmap` only the bits that `bits` has too, and says whether any is left. */
function keepBits(bitmap: Int32Array, bits: Int32Array): boolean {
  let left = 0;
  for (let at = 0; at < bitmap.length; at++) left |= bitmap[at] = (bitmap[at] ?? 0) & (bits[at] ?? 0);
  return left !== 0;
}

const NO_BITS = new Int32Array(0);
// Kept between segments: a search may open hundreds, and find nothing in most.
const scratch: Int32Array[] = [];

/** An empty bitmap that lasts until its slot is asked for again. */
function borrowBitmap(slot: number, items: number): Int32Array {
  const words = (items + 31) >>> 5;
  const kept = scratch[slot] ?? NO_BITS;
  if (kept.length >= words) return kept.subarray(0, words).fill(0);
  scratch[slot] = emptyBitmap(items);
  return scratch[slot];
}

/** The blocks of a segment that hold a range's keys. Null if each of its items counts as having them. */
type BlocksOf = (range: KeyRange) => Block[] | null;

/** Sets the bits of the ordinals that have the plan's keys. It may borrow from `slot` up. */
function markPlan(plan: KeyPlan, items: number, blocksOf: BlocksOf, bitmap: Int32Array, slot: number): void {
  if (plan.type === "keys") {
    const blocks = blocksOf(plan);
    if (!blocks) setAll(bitmap, items);
    for (const reader = new PostingsReader(blocks ?? [], items); reader.key <= plan.to; ) {
      reader.mark(reader.key >= plan.from && plan.accepts?.(reader.key) !== false ? bitmap : null);
    }
  } else if (plan.type === "or" || plan.parts.length === 1) {
    for (const part of plan.parts) markPlan(part, items, blocksOf, bitmap, slot);
  } else {
    const common = setAll(borrowBitmap(slot, items), items);
    for (const part of plan.parts) {
      const bits = borrowBitmap(slot + 1, items);
      markPlan(part, items, blocksOf, bits, slot + 2);
      if (!keepBits(common, bits)) return;
    }
    for (let at = 0; at < bitmap.length; at++) bitmap[at] = (bitmap[at] ?? 0) | (common[at] ?? 0);
  }
}

/** The ordinals that have the plan's keys. It ends with the last of them. */
export function bitmapOfPlan(plan: KeyPlan, items: number, blocksOf: BlocksOf): Int32Array {
  const bitmap = borrowBitmap(0, items);
  markPlan(plan, items, blocksOf, bitmap, 1);
  let end = bitmap.length;
  while (bitmap[end - 1] === 0) end--;
  return end > 0 ? bitmap.slice(0, end) : NO_BITS;
}
