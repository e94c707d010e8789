import { emptyBitmap, setBit } from "./bitmaps.ts";
import { type IndexedItem, newestFirst } from "./item-table.ts";
import { type Block, NO_MORE_KEYS, type Postings, PostingsReader, PostingsWriter } from "./postings.ts";

const DROPPED = -1;
/** More ordinals than this are sorted by way of a bitmap. */
const FEW_ORDINALS = 24;

function sortFew(ordinals: Int32Array, count: number): void {
  for (let next = 1; next < count; next++) {
    const ordinal = ordinals[next] ?? 0;
    let at = next;
    for (; at > 0 && (ordinals[at - 1] ?? 0) > ordinal; at--) ordinals[at] = ordinals[at - 1] ?? 0;
    ordinals[at] = ordinal;
  }
}

/** `bitmap` must be empty, and is left so. */
function sortMany(ordinals: Int32Array, count: number, bitmap: Int32Array): void {
  for (let at = 0; at < count; at++) setBit(bitmap, ordinals[at] ?? 0);
  for (let word = 0, at = 0; at < count; word++) {
    for (let bits = bitmap[word] ?? 0; bits; bits &= bits - 1)
      ordinals[at++] = word * 32 + 31 - Math.clz32(bits & -bits);
    bitmap[word] = 0;
  }
}

interface Input {
  reader: PostingsReader;
  renumbered: Int32Array;
}

/** Adds the input's kept ordinals under its current key to the `count` already there, and returns the new count. */
function takeKept({ reader, renumbered }: Input, ordinals: Int32Array, count: number): number {
  let kept = count;
  for (let at = count, end = reader.take(ordinals, count); at < end; at++) {
    const ordinal = renumbered[ordinals[at] ?? 0] ?? DROPPED;
    if (ordinal !== DROPPED) ordinals[kept++] = ordinal;
  }
  return kept;
}

/** Makes one segment of several, some keys at a time, so that it needs little memory and never holds the thread for long. */
export class Merge {
  readonly items: IndexedItem[];
  /** For each input, each ordinal's new one. */
  readonly #renumbered: Int32Array[];
  readonly #ordinals: Int32Array;
  readonly #bitmap: Int32Array;

  /** Takes the items of each input, with null for those of which no trace is to stay. */
  constructor(inputs: (IndexedItem | null)[][]) {
    this.items = inputs.flatMap((items) => items.filter((item) => item !== null)).sort(newestFirst);
    const ordinalOf = new Map<IndexedItem | null, number>(this.items.map((item, ordinal) => [item, ordinal]));
    this.#renumbered = inputs.map((items) => Int32Array.from(items, (item) => ordinalOf.get(item) ?? DROPPED));
    this.#ordinals = new Int32Array(inputs.reduce((sum, { length }) => sum + length, 0));
    this.#bitmap = emptyBitmap(this.items.length);
  }

  /** The postings of the keys from `from` to `to`, given each input's blocks that hold them. */
  postings(from: number, to: number, blocks: Block[][]): Postings {
    const inputs = this.#renumbered.map((renumbered, index) => {
      const reader = new PostingsReader(blocks[index] ?? [], renumbered.length);
      while (reader.key < from) reader.mark(null);
      return { reader, renumbered };
    });
    const room = blocks.flat().reduce((sum, { bytes }) => sum + bytes.length, 0);
    const writer = new PostingsWriter(this.items.length, room);
    const heads = Int32Array.from(inputs, ({ reader }) => reader.key);
    for (let key = from; key <= to; ) key = this.#mergeKey(key, inputs, heads, writer);
    return writer.finish();
  }

  /** Writes one key from every input that is at it, and returns the next. `heads` are the inputs' current keys. */
  #mergeKey(key: number, inputs: Input[], heads: Int32Array, writer: PostingsWriter): number {
    const ordinals = this.#ordinals;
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
    if (count > FEW_ORDINALS) sortMany(ordinals, count, this.#bitmap);
    else sortFew(ordinals, count);
    if (count > 0) writer.add(key, ordinals, count);
    return next;
  }
}
