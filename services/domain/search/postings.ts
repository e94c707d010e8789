/**
 * Postings say which of a segment's items, by ordinal, are filed under each key. In key order, each key is:
 *
 *     varint(key - previous key), then varint(2 * ordinal + 1)          for one item
 *                                   or varint(2 * count), varint gaps    for a few
 *                                   or 0, a bitmap of the segment        for many
 *
 * They are cut into blocks between keys, so that a search reads one block and not the whole.
 */
const BLOCK_BYTES = 1800;
const LONGEST_VARINT = 5;
const NO_BYTES = Buffer.alloc(0);

const bitmapBytes = (items: number): number => (items + 7) >>> 3;

export interface Postings {
  bytes: Buffer;
  /** Where each block ends, and its last key. The first block's previous key is -1. */
  ends: number[];
  lastKeys: number[];
}

export class PostingsWriter {
  readonly #bitmapBytes: number;
  readonly #ends: number[] = [];
  readonly #lastKeys: number[] = [];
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
    // A long list gets a block of its own, so that a search for its rare neighbours does not read it.
    const filled = this.#used - this.#blockStart;
    if (filled > 0 && filled + Math.min(count, this.#bitmapBytes) > BLOCK_BYTES) this.#endBlock();
    this.#varint(key - this.#key);
    this.#key = key;
    if (count === 1) this.#varint(2 * (ordinals[0] ?? 0) + 1);
    else if (count > this.#bitmapBytes) this.#bitmap(ordinals, count);
    else this.#gaps(ordinals, count);
  }

  finish(): Postings {
    if (this.#used > this.#blockStart) this.#endBlock();
    return { bytes: this.#bytes.subarray(0, this.#used), ends: this.#ends, lastKeys: this.#lastKeys };
  }

  #endBlock(): void {
    this.#ends.push(this.#used);
    this.#lastKeys.push(this.#key);
    this.#blockStart = this.#used;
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

export interface Block {
  previousKey: number;
  bytes: Uint8Array;
}

/** A reader's key once it has passed the last one. */
export const NO_MORE_KEYS = 0x7fff_ffff;

/** Reads blocks that are given in the order of their keys. */
export class PostingsReader {
  /** The key whose ordinals `take` will give. */
  key = -1;
  readonly #blocks: Block[];
  readonly #bitmapBytes: number;
  #bytes: Uint8Array = NO_BYTES;
  #at = 0;
  #nextBlock = 0;

  constructor(blocks: Block[], items: number) {
    this.#blocks = blocks;
    this.#bitmapBytes = bitmapBytes(items);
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
    if (this.#at >= this.#bytes.length) {
      const block = this.#blocks[this.#nextBlock++];
      this.key = block?.previousKey ?? NO_MORE_KEYS;
      if (!block) return;
      this.#bytes = block.bytes;
      this.#at = 0;
    }
    this.key += this.#varint();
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
