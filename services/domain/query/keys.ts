import { FIELDS, type Field, type Searchable, textOf } from "./document.ts";
import { openHeadBits } from "./prefixes.ts";
import { endsInPartialWord, MIN_PREFIX_LETTERS, type Query, type Term, wholeWords } from "./query.ts";
import { borrowCells, HASH, HEAD, STEM, STRIDE } from "./tokens.ts";

/**
 * The search index files an item under integer keys of three kinds: its words, their heads (in the order of their
 * letters, so that a prefix is a range), and its pairs of neighbours (which narrow phrases, and scripts without spaces).
 * Keys collide, so they only ever name candidates.
 */
const HEADS = 0x4000_0000;
const PAIRS = 0x6000_0000;

const scramble = (hash: number) => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
const wordKey = (hash: number, salt = 0) => scramble((hash + salt) | 0) >>> 2;
export const pairHash = (first: number, second: number): number => scramble((scramble(first) + second) | 0);

/**
 * Most pairs of words occur once. Folding them onto few keys keeps them small, and still rules out nearly all false
 * candidates. Two characters without a head are often a word, so they get a key as exact as a word's.
 */
function pairKey(first: number, second: number, eitherHead: number): number {
  return eitherHead === 0 ? wordKey(pairHash(first, second)) : PAIRS | (pairHash(first, second) >>> 17);
}

const SALTS: Record<Field | "stem", number> = { text: 0, title: 1, author: 2, category: 3, site: 4, stem: 5 };
const LETTERS_AFTER_SHORTEST_PREFIX = (1 << openHeadBits(MIN_PREFIX_LETTERS)) - 1;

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

export interface KeyRange {
  type: "keys";
  from: number;
  to: number;
}

/** The keys that every match has. */
export type KeyPlan = KeyRange | { type: "and" | "or"; parts: KeyPlan[] };

const only = (key: number): KeyRange => ({ type: "keys", from: key, to: key });
/** Each key is a read in every segment, and a few already leave almost nothing but matches. */
const KEYS_PER_TERM = 6;

function planPartialWord({ tokens, words, field }: Term): KeyPlan {
  const last = tokens.length - 1;
  if (tokens.stem(last) !== 0) return only(wordKey(tokens.stem(last), SALTS.stem));
  const from = HEADS | tokens.head(last);
  const longer: KeyRange = { type: "keys", from, to: from + (1 << openHeadBits(words[last]?.length ?? 0)) - 1 };
  if (tokens.head(last) & LETTERS_AFTER_SHORTEST_PREFIX) return longer;
  return { type: "or", parts: [longer, only(wordKey(tokens.hash(last), SALTS[field ?? "text"]))] };
}

function planTerm(term: Term): KeyPlan {
  const { tokens, words, field } = term;
  const partial = endsInPartialWord(term);
  const longestFirst = words
    .slice(0, wholeWords(term))
    .map((word, index) => ({ index, length: word.length }))
    .sort((a, b) => b.length - a.length);
  const parts = longestFirst.flatMap(({ index }) => [
    only(wordKey(tokens.hash(index), SALTS[field ?? "text"])),
    ...(index > 0
      ? [only(pairKey(tokens.hash(index - 1), tokens.hash(index), tokens.head(index - 1) | tokens.head(index)))]
      : []),
  ]);
  return { type: "and", parts: [...parts.slice(0, KEYS_PER_TERM), ...(partial ? [planPartialWord(term)] : [])] };
}

/** NOT is left to the matcher: since keys collide, having a word's key does not prove having the word. */
export function planKeys(query: Query): KeyPlan {
  if (query.type === "term") return planTerm(query);
  return query.type === "not" ? { type: "and", parts: [] } : { type: query.type, parts: query.parts.map(planKeys) };
}

export const nameOfRange = ({ from, to }: KeyRange): string => `${from}-${to}`;

/** Each range once. */
export function rangesOf(plan: KeyPlan): KeyRange[] {
  if (plan.type === "keys") return [plan];
  return [...new Map(plan.parts.flatMap(rangesOf).map((range) => [nameOfRange(range), range])).values()];
}
