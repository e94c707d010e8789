/**
 * Postings say which of a segment's items, by ordinal, are filed under each key. In key order, each key is:
 *
 *     varint(key - previous key), then varint(2 * ordinal + 1)          for one item
 *                                   or varint(2 * count), varint gaps    for a few
 *                                   or 0, a bitmap of the segment        for many
 *
 * The block index holds pairs of (previous key, byte offset) about a block apart, so a search reads one block and not the whole.
 */
const BLOCK_BYTES = 1024;
const LONGEST_VARINT = 5;

const bitmapBytes = (items: number): number => (items + 7) >>> 3;

export class PostingsWriter {
  readonly #bitmapBytes: number;
  readonly #blockIndex = [-1, 0];
  #bytes: Buffer;
  #used = 0;
  #key = -1;
  #blockStart = 0;

  constructor(items: number, expectedBytes: number) {
    this.#bitmapBytes = bitmapBytes(items);
    this.#bytes = Buffer.allocUnsafe(expectedBytes);
  }

  /** Keys must ascend, and so must the first `count` ordinals. */
  add(key: number, ordinals: Int32Array, count: number): void {
    const room = this.#used + (count + 2) * LONGEST_VARINT;
    if (room > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], room * 2);
    if (this.#used - this.#blockStart >= BLOCK_BYTES) {
      this.#blockIndex.push(this.#key, this.#used);
      this.#blockStart = this.#used;
    }
    this.#varint(key - this.#key);
    this.#key = key;
    if (count === 1) this.#varint(2 * (ordinals[0] ?? 0) + 1);
    else if (count > this.#bitmapBytes) this.#bitmap(ordinals, count);
    else this.#gaps(ordinals, count);
  }

  finish(): { postings: Buffer; blockIndex: Int32Array } {
    return {
      postings: this.#bytes.subarray(0, this.#used),
      blockIndex: Int32Array.from([...this.#blockIndex, this.#key, this.#used]),
    };
  }

  #varint(value: number): void {
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.#bytes[this.#used++] = rest | 0x80;
    this.#bytes[this.#used++] = rest;
  }

  #gaps(ordinals: Int32Array, count: number): void {
    this.#varint(2 * count);
    for (let index = 0, previous = 0; index < count; index++) {
      const ordinal = ordinals[index] ?? 0;
      this.#varint(ordinal - previous);
      previous = ordinal;
    }
  }

  #bitmap(ordinals: Int32Array, count: number): void {
    this.#varint(0);
    const bytes = this.#bytes;
    for (let index = 0; index < this.#bitmapBytes; index++) bytes[this.#used + index] = 0;
    for (let index = 0; index < count; index++) {
      const ordinal = ordinals[index] ?? 0;
      const at = this.#used + (ordinal >>> 3);
      bytes[at] = (bytes[at] ?? 0) | (1 << (ordinal & 7));
    }
    this.#used += this.#bitmapBytes;
  }
}

/** A reader's key once it has passed the last one. */
export const NO_MORE_KEYS = 0x7fff_ffff;

export class PostingsReader {
  /** The key whose ordinals `take` will give. */
  key: number;
  readonly #bytes: Uint8Array;
  readonly #bitmapBytes: number;
  #at = 0;

  constructor(bytes: Uint8Array, items: number, previousKey = -1) {
    this.#bytes = bytes;
    this.#bitmapBytes = bitmapBytes(items);
    this.key = previousKey;
    this.#advance();
  }

  /** Writes the key's ordinals into `into` from `start`, moves to the next key, and returns where they end. */
  take(into: Int32Array, start: number): number {
    let end = start;
    const header = this.#varint();
    if (header & 1) into[end++] = header >>> 1;
    else if (header > 0) {
      for (let left = header >>> 1, ordinal = 0; left > 0; left--) {
        ordinal += this.#varint();
        into[end++] = ordinal;
      }
    } else {
      for (let index = 0; index < this.#bitmapBytes; index++) {
        for (let bits = this.#bytes[this.#at++] ?? 0; bits; bits &= bits - 1) {
          into[end++] = index * 8 + 31 - Math.clz32(bits & -bits);
        }
      }
    }
    this.#advance();
    return end;
  }

  /** Sets the bits of the key's ordinals in `bitmap`, if there is one, and moves to the next key. */
  mark(bitmap: Int32Array | null): void {
    const header = this.#varint();
    if (header === 0) {
      for (let index = 0; bitmap && index < this.#bitmapBytes; index++) {
        bitmap[index >>> 2] = (bitmap[index >>> 2] ?? 0) | ((this.#bytes[this.#at + index] ?? 0) << (8 * index));
      }
      this.#at += this.#bitmapBytes;
    }
    for (let left = header & 1 ? 1 : header >>> 1, ordinal = 0; left > 0; left--) {
      ordinal += header & 1 ? header >>> 1 : this.#varint();
      if (bitmap) bitmap[ordinal >>> 5] = (bitmap[ordinal >>> 5] ?? 0) | (1 << ordinal);
    }
    this.#advance();
  }

  #advance(): void {
    this.key = this.#at < this.#bytes.length ? this.key + this.#varint() : NO_MORE_KEYS;
  }

  #varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.#bytes[this.#at++] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }
}

export interface Slice {
  offset: number;
  length: number;
  previousKey: number;
}

/** The blocks that hold the keys from `from` to `to`. */
export function sliceFor(blockIndex: Int32Array, from: number, to: number): Slice {
  const last = blockIndex.length / 2 - 1;
  const lastBlockBelow = (key: number) => {
    let [low, high] = [0, last];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if ((blockIndex[2 * middle] ?? 0) < key) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  const first = lastBlockBelow(from);
  const offset = blockIndex[2 * first + 1] ?? 0;
  const end = blockIndex[2 * Math.min(last, lastBlockBelow(to) + 1) + 1] ?? 0;
  return { offset, length: end - offset, previousKey: blockIndex[2 * first] ?? 0 };
}
