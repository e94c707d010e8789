// Sets of a segment's ordinals, a bit each.
import { type KeyPlan, type KeyRange, nameOfRange } from "../query/key-plan.ts";
import { type Block, PostingsReader } from "./postings.ts";

export const emptyBitmap = (items: number): Int32Array => new Int32Array((items + 31) >>> 5);

export function fullBitmap(items: number): Int32Array {
  const bitmap = emptyBitmap(items).fill(-1);
  if (items % 32 > 0) bitmap[bitmap.length - 1] = ~(-1 << items);
  return bitmap;
}

export const hasBit = (bitmap: Int32Array, ordinal: number): boolean =>
  ((bitmap[ordinal >>> 5] ?? 0) & (1 << ordinal)) !== 0;

export function setBit(bitmap: Int32Array, ordinal: number): void {
  bitmap[ordinal >>> 5] = (bitmap[ordinal >>> 5] ?? 0) | (1 << ordinal);
}

export function clearBits(bitmap: Int32Array, bits: Int32Array): void {
  for (let at = 0; at < bits.length; at++) bitmap[at] = (bitmap[at] ?? 0) & ~(bits[at] ?? 0);
}

/** The ordinals that have a key in the range, from the blocks that hold it. */
export function bitmapOfRange({ from, to, accepts }: KeyRange, items: number, blocks: Block[]): Int32Array {
  const bitmap = emptyBitmap(items);
  for (const reader = new PostingsReader(blocks, items); reader.key <= to; ) {
    reader.mark(reader.key >= from && accepts?.(reader.key) !== false ? bitmap : null);
  }
  return bitmap;
}

/** The ordinals that have the plan's keys, from the bitmaps of its ranges, by name. */
export function bitmapOfPlan(plan: KeyPlan, items: number, ranges: Map<string, Int32Array>): Int32Array {
  if (plan.type === "keys") return ranges.get(nameOfRange(plan)) ?? emptyBitmap(items);
  const needsAll = plan.type === "and";
  const bitmap = needsAll ? fullBitmap(items) : emptyBitmap(items);
  for (const part of plan.parts) {
    const bits = bitmapOfPlan(part, items, ranges);
    for (let at = 0; at < bitmap.length; at++) {
      bitmap[at] = needsAll ? (bitmap[at] ?? 0) & (bits[at] ?? 0) : (bitmap[at] ?? 0) | (bits[at] ?? 0);
    }
  }
  return bitmap;
}
