import { HEAD_LETTERS, type Tokens } from "../query/tokens.ts";
import { readWords } from "./common-words.ts";
import { TUNING } from "./tuning.ts";

/**
 * What an item is about, in the order of its terms. Each number holds a term and its weight. Weights are whole, so that
 * their sums come out the same in any order, and taking an item out of a story leaves no trace.
 */
export type Terms = number[];

const WEIGHT_BITS = 5;
const FULL_WEIGHT = 2 ** WEIGHT_BITS - 1;
export const termOf = (cell: number): number => cell >> WEIGHT_BITS;
export const weightOf = (cell: number): number => cell & FULL_WEIGHT;

export const MOST_TERMS = 20;
/** News says what happened in its first sentence. In UTF-16 units. */
const LEAD_LENGTH = 160;
const SHORT_WORD = 3;
const SHORT_COMMON_WORD = 4;
const LETTER_S = 19;
const FIRST_AFTER_KANA = 0x3100;
const CAPITAL_Z = 0x5a;

const isDigit = (unit: number) => unit >= 0x30 && unit <= 0x39;
const toTerm = (hash: number) => hash >>> 7;

/** A word's first five letters, without a final s: a stem that needs no knowledge of the language. */
function stemOf(tokens: Tokens, index: number): number {
  const length = tokens.end(index) - tokens.start(index);
  const head = tokens.head(index);
  if (length > HEAD_LETTERS) return head;
  const shift = 5 * (HEAD_LETTERS - length);
  return length > SHORT_WORD && ((head >> shift) & 31) === LETTER_S ? head - (LETTER_S << shift) : head;
}

/** The hash of the characters that start here and stand for a word: two ideographs or syllables, or three mere letters. */
function runAt(tokens: Tokens, index: number): number | null {
  const length = tokens.text.charCodeAt(tokens.start(index)) < FIRST_AFTER_KANA ? 3 : 2;
  let hash = tokens.hash(index);
  for (let next = index + 1; next < index + length; next++) {
    if (tokens.head(next) !== 0 || tokens.start(next) !== tokens.end(next - 1)) return null;
    hash = Math.imul(hash, 0x9e3779b1) ^ tokens.hash(next);
  }
  return hash;
}

/** From 0 to 1. Short common words do not count at all. */
function importanceOf(tokens: Tokens, index: number, isCommon: boolean): number {
  const { text } = tokens;
  const start = tokens.start(index);
  const length = tokens.end(index) - start;
  if (isDigit(text.charCodeAt(start))) return TUNING.number;
  if (length === 1) return 0;
  if (!isCommon) return 1;
  // US and WHO are not "us" and "who".
  if (text.charCodeAt(start + 1) <= CAPITAL_Z && text.toUpperCase() !== text) return 1;
  return length <= SHORT_COMMON_WORD ? 0 : TUNING.commonWord;
}

/** The terms of a headline and the start of its text. */
export function termsOf(title: string, text: string): Terms {
  const { tokens, common } = readWords(`${title}\n${text.slice(0, LEAD_LENGTH)}`);
  const cells: Terms = [];
  let place = 0;
  for (let index = 0; index < tokens.length && cells.length < MOST_TERMS; index++) {
    const start = tokens.start(index);
    // The lead's last word may have been cut.
    if (text.length > LEAD_LENGTH && index === tokens.length - 1) break;
    let term: number;
    let importance: number;
    if (tokens.head(index) === 0) {
      const run = runAt(tokens, index);
      if (run === null) continue;
      term = toTerm(run);
      importance = common[index] || common[index + 1] ? TUNING.commonWord : 1;
      place += 0.5;
    } else {
      term = isDigit(tokens.text.charCodeAt(start)) ? toTerm(tokens.hash(index)) : stemOf(tokens, index);
      importance = importanceOf(tokens, index, common[index] ?? false);
      place++;
    }
    const weight = Math.round((FULL_WEIGHT * importance) / (1 + TUNING.fading * (place - 0.5)));
    if (weight > 0) insert(cells, term, weight);
  }
  // A copy has no room to spare, where an array that grew has.
  return cells.slice();
}

/** A term that comes again keeps the greater of its weights. */
function insert(cells: Terms, term: number, weight: number): void {
  const cell = (term << WEIGHT_BITS) | weight;
  let at = cells.length;
  while (at > 0 && termOf(cells[at - 1] ?? 0) > term) at--;
  const before = at > 0 ? (cells[at - 1] ?? 0) : -1;
  if (termOf(before) === term) {
    cells[at - 1] = Math.max(before, cell);
    return;
  }
  for (let to = cells.length; to > at; to--) cells[to] = cells[to - 1] ?? 0;
  cells[at] = cell;
}
