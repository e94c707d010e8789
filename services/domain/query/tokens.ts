import { classOf, fold, foldOf, LETTER, MARK, SEPARATOR, SOLO } from "./characters.ts";

/** How many of a word's first letters its `head` holds, five bits each. */
export const HEAD_LETTERS = 5;
/** How many of a word's first letters its `stem` is the hash of. */
export const STEM_LETTERS = 8;

const HASH = 0;
const HEAD = 1;
const STEM = 2;
const START = 3;
const END = 4;
const STRIDE = 5;

/** The words of a text, as numbers: making a string of each would cost more than all the rest of indexing. */
export class Tokens {
  readonly text: string;
  readonly length: number;
  readonly #cells: Int32Array;

  constructor(text: string, cells: Int32Array) {
    this.text = text;
    this.length = cells.length / STRIDE;
    this.#cells = cells;
  }

  /** Equal for equal words. Different words may share one, so a match is confirmed with `word`. */
  hash(index: number): number {
    return this.#cells[index * STRIDE + HASH] ?? 0;
  }

  /** Words that start alike have heads that start alike. Zero for a character that is a token by itself. */
  head(index: number): number {
    return this.#cells[index * STRIDE + HEAD] ?? 0;
  }

  /** Zero for a word shorter than a stem. */
  stem(index: number): number {
    return this.#cells[index * STRIDE + STEM] ?? 0;
  }

  start(index: number): number {
    return this.#cells[index * STRIDE + START] ?? 0;
  }

  end(index: number): number {
    return this.#cells[index * STRIDE + END] ?? 0;
  }

  /** The token without its case and accents. */
  word(index: number): string {
    return fold(this.text.slice(this.start(index), this.end(index)));
  }
}

const FNV_OFFSET = 0x811c9dc5 | 0;
const mix = (hash: number, unit: number) => Math.imul(hash ^ unit, 0x01000193);
const headDigit = (unit: number) => (unit % 31) + 1;
const NET = [..."net"].reduce((hash, letter) => mix(hash, letter.charCodeAt(0)), FNV_OFFSET);

/** ASCII letters in lower case, digits as they are, and zero for the rest. */
const ASCII = Uint8Array.from({ length: 128 }, (_, unit) =>
  classOf(unit) === LETTER ? foldOf(unit).charCodeAt(0) : 0,
);

const isLetterAt = (text: string, at: number) => at >= 0 && classOf(text.codePointAt(at) ?? 0) === LETTER;

/** Where the name that a single letter starts ends: C++, C# and A+ are other words than C and A. */
function endOfSigns(text: string, at: number): number {
  if (text.startsWith("++", at)) return at + 2;
  if (text[at] === "#") return /[a-z]/i.test(text[at + 1] ?? "") ? at : at + 1;
  return text[at] === "+" && !isLetterAt(text, at + 1) ? at + 1 : at;
}

/** Tells .NET from example.net and from "wait...net". */
const followsOwnDot = (text: string, start: number) =>
  text[start - 1] === "." && text[start - 2] !== "." && !isLetterAt(text, start - 2);

let scratch = new Int32Array(4096 * STRIDE);

/** The one tokenizer, for rules, for queries and for the search index. A change to it needs a new index. */
export function tokenize(text: string): Tokens {
  if (scratch.length < text.length * STRIDE) scratch = new Int32Array(text.length * STRIDE);
  const cells = scratch;
  let used = 0;
  let at = 0;
  while (at < text.length) {
    const first = text.charCodeAt(at);
    const kind = first < 128 ? (ASCII[first] ? LETTER : SEPARATOR) : classOf(text.codePointAt(at) ?? 0);
    if (kind === SEPARATOR || kind === MARK) {
      at++;
      continue;
    }
    let start = at;
    let hash = FNV_OFFSET;
    let head = 0;
    let stem = 0;
    let letters = 0;
    while (at < text.length) {
      const unit = text.charCodeAt(at);
      if (unit < 128) {
        const lower = ASCII[unit];
        if (!lower || kind === SOLO) break;
        hash = mix(hash, lower);
        if (++letters <= HEAD_LETTERS) head = (head << 5) | headDigit(lower);
        else if (letters === STEM_LETTERS) stem = hash;
        at++;
        continue;
      }
      const codePoint = text.codePointAt(at) ?? 0;
      const next = classOf(codePoint);
      if (at > start && next !== MARK && (next !== LETTER || kind === SOLO)) break;
      const folded = foldOf(codePoint);
      for (let index = 0; index < folded.length; index++) {
        hash = mix(hash, folded.charCodeAt(index));
        if (++letters <= HEAD_LETTERS) head = (head << 5) | headDigit(folded.charCodeAt(index));
        else if (letters === STEM_LETTERS) stem = hash;
      }
      at += codePoint > 0xffff ? 2 : 1;
    }
    if (kind === LETTER && letters === 1 && text.charCodeAt(start) > 0x39) {
      for (const end = endOfSigns(text, at); at < end; at++) hash = mix(hash, text.charCodeAt(at));
    } else if (hash === NET && followsOwnDot(text, start)) {
      hash = mix(hash, text.charCodeAt(--start));
    }
    cells[used + HASH] = hash;
    cells[used + HEAD] = kind === SOLO ? 0 : head << (5 * Math.max(0, HEAD_LETTERS - letters));
    cells[used + STEM] = stem;
    cells[used + START] = start;
    cells[used + END] = at;
    used += STRIDE;
  }
  return new Tokens(text, cells.slice(0, used));
}
