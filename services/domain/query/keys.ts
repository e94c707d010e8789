import { FIELDS, type Field, type Searchable, textOf } from "./document.ts";
import { MIN_PREFIX_LETTERS, openHeadBits } from "./prefixes.ts";
import { borrowCells, CELLS } from "./tokens.ts";

const { HASH, HEAD, STEM, STRIDE } = CELLS;

/**
 * The search index files an item under integer keys of three kinds: its words, their heads (in the order of their
 * letters, so that a prefix is a range), and its pairs of neighbours (which narrow phrases, and scripts without spaces).
 * Keys collide, so they only ever name candidates.
 */
export const HEADS = 0x4000_0000;
const PAIRS = 0x6000_0000;

const scramble = (hash: number) => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
export const wordKey = (hash: number, salt = 0) => scramble((hash + salt) | 0) >>> 2;
export const pairHash = (first: number, second: number): number => scramble((scramble(first) + second) | 0);

/**
 * Most pairs of words occur once. Folding them onto few keys keeps them small, and still rules out nearly all false
 * candidates. Two characters without a head are often a word, so they get a key as exact as a word's.
 */
export function pairKey(first: number, second: number, eitherHead: number): number {
  return eitherHead === 0 ? wordKey(pairHash(first, second)) : PAIRS | (pairHash(first, second) >>> 17);
}

export const SALTS: Record<Field | "stem", number> = { text: 0, title: 1, author: 2, category: 3, site: 4, stem: 5 };
export const LETTERS_AFTER_SHORTEST_PREFIX = (1 << openHeadBits(MIN_PREFIX_LETTERS)) - 1;

const MOST_KEYS_PER_TOKEN = 5;
const RECENT_WORDS = 512;

/** Gathers the keys of items in turn, as (key, ordinal of the item) pairs. A pair may repeat. */
export class KeyCollector {
  #pairs = new Int32Array(0);
  #used = 0;
  /** The key, ordinal, head and stem of words lately added, so that most of an item's repeated words cost nothing more. */
  readonly #recent = new Int32Array(4 * RECENT_WORDS).fill(-1);

  /** Starts again, in the same memory. */
  clear(): void {
    this.#used = 0;
    this.#recent.fill(-1);
  }

  get pairs(): Int32Array {
    return this.#pairs.subarray(0, this.#used);
  }

  add(entry: Searchable, ordinal: number): void {
    for (const field of FIELDS) {
      const text = textOf(entry, field);
      if (text !== "") this.#addTokens(borrowCells(text), SALTS[field], ordinal);
    }
  }

  #addTokens(cells: Int32Array, salt: number, ordinal: number): void {
    const room = this.#used + (2 * MOST_KEYS_PER_TOKEN * cells.length) / STRIDE;
    if (room > this.#pairs.length) {
      const full = this.pairs;
      this.#pairs = new Int32Array(2 * room);
      this.#pairs.set(full);
    }
    const pairs = this.#pairs;
    const recent = this.#recent;
    let used = this.#used;
    for (let at = 0; at < cells.length; at += STRIDE) {
      const hash = cells[at + HASH] ?? 0;
      const head = cells[at + HEAD] ?? 0;
      if (at > 0) {
        const before = at - STRIDE;
        used = put(pairs, used, pairKey(cells[before + HASH] ?? 0, hash, head | (cells[before + HEAD] ?? 0)), ordinal);
      }
      const key = wordKey(hash, salt);
      const stem = cells[at + STEM] ?? 0;
      const slot = 4 * (key & (RECENT_WORDS - 1));
      const isRepeat =
        recent[slot] === key && recent[slot + 1] === ordinal && recent[slot + 2] === head && recent[slot + 3] === stem;
      if (isRepeat) continue;
      put(recent, put(recent, slot, key, ordinal), head, stem);
      used = put(pairs, used, key, ordinal);
      if (salt === SALTS.title) used = put(pairs, used, wordKey(hash), ordinal);
      if (head & LETTERS_AFTER_SHORTEST_PREFIX) used = put(pairs, used, HEADS | head, ordinal);
      if (stem !== 0) used = put(pairs, used, wordKey(stem, SALTS.stem), ordinal);
    }
    this.#used = used;
  }
}

function put(cells: Int32Array, at: number, first: number, second: number): number {
  cells[at] = first;
  cells[at + 1] = second;
  return at + 2;
}
