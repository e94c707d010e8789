import { FIELDS, type Field, type Searchable, textOf } from "./document.ts";
import { MIN_PREFIX_LETTERS, openHeadBits } from "./prefixes.ts";
import { borrowCells, CELLS } from "./tokens.ts";

const { HASH, HEAD, STEM, STRIDE } = CELLS;

/**
 * The search index files an item under integer keys of four kinds: its words, their heads (in the order of their
 * letters, so that a prefix is a range), its facets (what it is, and not what it says), and its pairs of neighbours
 * (which narrow phrases). Keys collide, so they only ever name candidates. A change to them needs a new index FORMAT.
 */
export const HEADS = 0x4000_0000;
export const FACETS = 0x5000_0000;
const PAIRS = 0x6000_0000;

const scramble = (hash: number) => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
export const wordKey = (hash: number, salt = 0) => scramble((hash + salt) | 0) >>> 2;
export const pairHash = (first: number, second: number): number => scramble((scramble(first) + second) | 0);

/** Two characters without a head are often a word, so they get a key as exact as a word's. */
export const characterPairKey = (first: number, second: number): number => wordKey(pairHash(first, second));

/** How many values `hintOf` has. */
export const HINTS = 8;
export const hintOf = (hash: number): number => scramble(hash) >>> 29;

/**
 * Most pairs of words occur once, and folding them onto few keys keeps them small. A long text has the pairs of many a
 * phrase that it lacks, so the key ends in hints of the words before and after.
 */
export const wordPairKey = (first: number, second: number, hintBefore: number, hintAfter: number): number =>
  PAIRS | ((pairHash(first, second) >>> 17) << 6) | (hintBefore << 3) | hintAfter;

export const SALTS: Record<Field | "stem", number> = { text: 0, title: 1, author: 2, category: 3, site: 4, stem: 5 };
export const LETTERS_AFTER_SHORTEST_PREFIX = (1 << openHeadBits(MIN_PREFIX_LETTERS)) - 1;

const MOST_WORD_KEYS_PER_TOKEN = 5;
const RECENT_WORDS = 512;

/** A list of (key, ordinal of the item), two cells each. */
class Filings {
  cells = new Int32Array(0);
  used = 0;

  /** Its cells, with room for this many more keys. */
  withRoom(keys: number): Int32Array {
    if (this.used + 2 * keys > this.cells.length) {
      const full = this.cells.subarray(0, this.used);
      this.cells = new Int32Array(2 * (this.used + 2 * keys));
      this.cells.set(full);
    }
    return this.cells;
  }
}

/** Gathers the keys of items in turn. An item may be filed under a key more than once. */
export class KeyCollector {
  readonly #words = new Filings();
  /** Apart, because their keys differ in fewer bits and so sort faster. */
  readonly #pairs = new Filings();
  /** The key, ordinal, head and stem of words lately added, so that most of an item's repeated words cost nothing more. */
  readonly #recent = new Int32Array(4 * RECENT_WORDS).fill(-1);

  /** Starts again, in the same memory. */
  clear(): void {
    this.#words.used = 0;
    this.#pairs.used = 0;
    this.#recent.fill(-1);
  }

  /** Lists of (key, ordinal). Every key of a list is below those of the next. */
  get filings(): Int32Array[] {
    return [this.#words, this.#pairs].map(({ cells, used }) => cells.subarray(0, used));
  }

  add(entry: Searchable, ordinal: number): void {
    for (const field of FIELDS) {
      const text = textOf(entry, field);
      if (text !== "") this.#addTokens(borrowCells(text), SALTS[field], ordinal);
    }
  }

  addFacet(key: number, ordinal: number): void {
    this.#words.used = put(this.#words.withRoom(1), this.#words.used, key, ordinal);
  }

  #addTokens(cells: Int32Array, salt: number, ordinal: number): void {
    const words = this.#words.withRoom((MOST_WORD_KEYS_PER_TOKEN * cells.length) / STRIDE);
    const pairs = this.#pairs.withRoom(cells.length / STRIDE);
    const recent = this.#recent;
    let used = this.#words.used;
    let paired = this.#pairs.used;
    for (let at = 0; at < cells.length; at += STRIDE) {
      const hash = cells[at + HASH] ?? 0;
      const head = cells[at + HEAD] ?? 0;
      if (at > 0) {
        const first = cells[at - STRIDE + HASH] ?? 0;
        if ((head | (cells[at - STRIDE + HEAD] ?? 0)) === 0) {
          used = put(words, used, characterPairKey(first, hash), ordinal);
        } else {
          const before = at > STRIDE ? hintOf(cells[at - 2 * STRIDE + HASH] ?? 0) : 0;
          const after = at + STRIDE < cells.length ? hintOf(cells[at + STRIDE + HASH] ?? 0) : 0;
          paired = put(pairs, paired, wordPairKey(first, hash, before, after), ordinal);
        }
      }
      const key = wordKey(hash, salt);
      const stem = cells[at + STEM] ?? 0;
      const slot = 4 * (key & (RECENT_WORDS - 1));
      const isRepeat =
        recent[slot] === key && recent[slot + 1] === ordinal && recent[slot + 2] === head && recent[slot + 3] === stem;
      if (isRepeat) continue;
      put(recent, put(recent, slot, key, ordinal), head, stem);
      used = put(words, used, key, ordinal);
      if (salt === SALTS.title) used = put(words, used, wordKey(hash), ordinal);
      if (head & LETTERS_AFTER_SHORTEST_PREFIX) used = put(words, used, HEADS | head, ordinal);
      if (stem !== 0) used = put(words, used, wordKey(stem, SALTS.stem), ordinal);
    }
    this.#words.used = used;
    this.#pairs.used = paired;
  }
}

function put(cells: Int32Array, at: number, first: number, second: number): number {
  cells[at] = first;
  cells[at + 1] = second;
  return at + 2;
}
