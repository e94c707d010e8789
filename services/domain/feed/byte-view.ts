const PAGE_BITS = 16;
const PAGE = 1 << PAGE_BITS;
/** Each page repeats the start of the next, so that a search for a text up to this long misses nothing. */
const OVERLAP = 128;

/**
 * UTF-8 bytes as a string of one character per byte. Markup is ASCII, so it can be searched for in this form,
 * and only the text that is needed has to be decoded.
 */
export type ByteString = string;

/**
 * A document's bytes, searchable as text. Strings are searched faster than buffers, but one string for a whole document
 * needs fresh memory from the system, which costs more than hashing it; pages this small do not.
 */
export class ByteView {
  readonly bytes: Buffer;
  readonly length: number;
  private readonly pages: (ByteString | undefined)[];

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.length = bytes.length;
    this.pages = new Array((bytes.length >> PAGE_BITS) + 1).fill(undefined);
  }

  indexOf(text: string, from: number): number {
    for (let start = from; start < this.length; start = (start | (PAGE - 1)) + 1) {
      const offset = start & (PAGE - 1);
      const at = this.pageAt(start).indexOf(text, offset);
      if (at >= 0) return start - offset + at;
    }
    return -1;
  }

  slice(start: number, end: number): ByteString {
    if (start >= end || start >= this.length) return "";
    const offset = start & (PAGE - 1);
    const fitsPage = offset + end - start <= PAGE + OVERLAP;
    return fitsPage
      ? this.pageAt(start).slice(offset, offset + end - start)
      : this.bytes.toString("latin1", start, end);
  }

  private pageAt(position: number): ByteString {
    const index = position >> PAGE_BITS;
    this.pages[index] ??= this.bytes.toString("latin1", index * PAGE, (index + 1) * PAGE + OVERLAP);
    return this.pages[index];
  }
}
