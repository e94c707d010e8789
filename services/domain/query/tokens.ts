import { classOf, fold, foldOf, LETTER, MARK, SEPARATOR, SOLO } from "./characters.ts";

/** How many of a word's first letters its `head` holds, five bits each. */
export const HEAD_LETTERS = 5;
/** How many of a word's first letters its `stem` is the hash of. */
export const STEM_LETTERS = 8;

/** Each token is STRIDE cells, which the methods of Tokens describe. */
const HASH = 0;
const HEAD = 1;
const STEM = 2;
const START = 3;
const END = 4;
const STRIDE = 5;
/** V8 reads an exported constant from memory each time, so the loops here use their own. */
export const CELLS = { HASH, HEAD, STEM, STRIDE };

/** The words of a text, as numbers: making a string of each would cost more than all the rest of indexing. */
export class Tokens {
  readonly text: string;
  readonly length: number;
  private readonly cells: Int32Array;
  #hyphenated: number[] | undefined;

  constructor(text: string, cells: Int32Array) {
    this.text = text;
    this.length = cells.length / STRIDE;
    this.cells = cells;
  }

  /** Equal for equal words. Different words may share one, so a match is confirmed with `word`. */
  hash(index: number): number {
    return this.cells[index * STRIDE + HASH] ?? 0;
  }

  /** Words that start alike have heads that start alike. Zero for a character that is a token by itself. */
  head(index: number): number {
    return this.cells[index * STRIDE + HEAD] ?? 0;
  }

  /** Zero for a word shorter than a stem. */
  stem(index: number): number {
    return this.cells[index * STRIDE + STEM] ?? 0;
  }

  start(index: number): number {
    return this.cells[index * STRIDE + START] ?? 0;
  }

  end(index: number): number {
    return this.cells[index * STRIDE + END] ?? 0;
  }

  /** The token without its case and accents. */
  word(index: number): string {
    return fold(this.spelled(index));
  }

  spelled(index: number): string {
    return this.text.slice(this.start(index), this.end(index));
  }

  /** The last token that starts at or before the offset, or -1. */
  indexAt(offset: number): number {
    let [low, high] = [-1, this.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.start(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** What stands between this token and the one before. Index 0 gives the text's start, and `length` its end. */
  gapBefore(index: number): string {
    return this.text.slice(index > 0 ? this.end(index - 1) : 0, index < this.length ? this.start(index) : undefined);
  }

  /** The one sign that stands between this word and the one before, with no space; otherwise "". */
  signBefore(index: number): string {
    if (index <= 0 || index >= this.length || this.head(index) === 0 || this.head(index - 1) === 0) return "";
    return this.start(index) === this.end(index - 1) + 1 ? this.text.charAt(this.end(index - 1)) : "";
  }

  followsHyphen(index: number): boolean {
    return isHyphen(this.signBefore(index).charCodeAt(0));
  }

  /** The word and the next as one, if a hyphen is between them: Wi-Fi gives WiFi, but 1-2 does not give 12. */
  joinedUp(index: number): string | null {
    if (!this.followsHyphen(index + 1) || /\d.\d/.test(this.text.slice(this.end(index) - 1, this.end(index) + 2)))
      return null;
    return this.spelled(index) + this.spelled(index + 1);
  }

  /** The tokens that a hyphen joins to the next. */
  hyphenated(): number[] {
    if (this.#hyphenated) return this.#hyphenated;
    const units = borrowUnits(this.text);
    const found = [];
    for (let index = 0; index + 1 < this.length; index++) {
      if (isHyphen(units[this.end(index)] ?? 0) && this.start(index + 1) === this.end(index) + 1) found.push(index);
    }
    this.#hyphenated = found;
    return found;
  }
}

const isHyphen = (unit: number) => unit === 0x2d || unit === 0x2010 || unit === 0x2011;

const SHARP = 0x23;
const PLUS = 0x2b;
const DIGIT_NINE = 0x39;
const FNV_OFFSET = 0x811c9dc5 | 0;
const mix = (hash: number, unit: number) => Math.imul(hash ^ unit, 0x01000193);
const headDigit = (unit: number) => unit & 31 || 31;
const NET = [..."net"].reduce((hash, letter) => mix(hash, letter.charCodeAt(0)), FNV_OFFSET);

/** For each letter met so far that folds to one unit, that unit. The first 128 are known from the start. */
const PLAIN_LETTERS = new Uint16Array(0x10000);
for (let unit = 0; unit < 128; unit++) if (classOf(unit) === LETTER) PLAIN_LETTERS[unit] = foldOf(unit).charCodeAt(0);

/** The hash of each character met so far that is a token by itself, when no mark follows it. */
const SOLO_HASHES = new Int32Array(0x10000);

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

function record(cells: Int32Array, at: number, hash: number, head: number, stem: number, start: number, end: number) {
  cells[at + HASH] = hash;
  cells[at + HEAD] = head;
  cells[at + STEM] = stem;
  cells[at + START] = start;
  cells[at + END] = end;
  return at + STRIDE;
}

/** Writes the tokens of `text`, whose units are followed by a zero, into `cells`. Returns how many cells it used. */
function scan(text: string, units: Uint16Array, cells: Int32Array): number {
  const plain = PLAIN_LETTERS;
  const { length } = text;
  let used = 0;
  let at = 0;
  while (at < length) {
    const first = units[at] ?? 0;
    const solo = first < 128 ? 0 : (SOLO_HASHES[first] ?? 0);
    if (solo !== 0 && SOLO_HASHES[units[at + 1] ?? 0] !== 0) {
      used = record(cells, used, solo, 0, 0, at, ++at);
      continue;
    }
    const kind = plain[first] ? LETTER : first < 128 ? SEPARATOR : classOf(text.codePointAt(at) ?? 0);
    if (kind === SEPARATOR || kind === MARK) {
      at++;
      continue;
    }
    let start = at;
    let hash = FNV_OFFSET;
    let head = 0;
    let stem = 0;
    let letters = 0;
    for (;;) {
      const unit = units[at] ?? 0;
      const letter = plain[unit] ?? 0;
      if (letter !== 0 && kind === LETTER) {
        hash = mix(hash, letter);
        if (++letters <= HEAD_LETTERS) head = (head << 5) | headDigit(letter);
        else if (letters === STEM_LETTERS) stem = hash;
        at++;
        continue;
      }
      if (unit < 128) break;
      const codePoint = text.codePointAt(at) ?? 0;
      const next = classOf(codePoint);
      if (at > start && next !== MARK && (next !== LETTER || kind === SOLO)) break;
      const folded = foldOf(codePoint);
      if (next === LETTER && folded.length === 1 && codePoint === unit) plain[unit] = folded.charCodeAt(0);
      for (let index = 0; index < folded.length; index++) {
        hash = mix(hash, folded.charCodeAt(index));
        if (++letters <= HEAD_LETTERS) head = (head << 5) | headDigit(folded.charCodeAt(index));
        else if (letters === STEM_LETTERS) stem = hash;
      }
      at += codePoint > 0xffff ? 2 : 1;
    }
    if (letters === 1 && kind === LETTER && first > DIGIT_NINE && (units[at] === PLUS || units[at] === SHARP)) {
      for (const end = endOfSigns(text, at); at < end; at++) hash = mix(hash, units[at] ?? 0);
    } else if (hash === NET && followsOwnDot(text, start)) {
      hash = mix(hash, units[--start] ?? 0);
    }
    if (kind === SOLO && at === start + 1) SOLO_HASHES[first] = hash;
    head = kind === SOLO ? 0 : head << (5 * Math.max(0, HEAD_LETTERS - letters));
    used = record(cells, used, hash, head, stem, start, at);
  }
  return used;
}

function workspaceFor(length: number) {
  const units = new Uint16Array(length + 1);
  return { length, text: "", units, bytes: Buffer.from(units.buffer), cells: new Int32Array(length * STRIDE) };
}

let workspace = workspaceFor(4096);

/** The text's units and then a zero, good only until the next call of this or of `borrowCells`. */
export function borrowUnits(text: string): Uint16Array {
  if (workspace.text === text) return workspace.units;
  if (workspace.length < text.length) workspace = workspaceFor(2 * text.length);
  // Strings come in many internal forms, and a loop that has met them all reads each far slower than an array.
  workspace.bytes.write(text, "utf16le");
  workspace.units[text.length] = 0;
  workspace.text = text;
  return workspace.units;
}

/**
 * The one tokenizer, for rules, for queries and for the search index. A change to it needs a new index.
 * The cells are good only until the next call.
 */
export function borrowCells(text: string): Int32Array {
  const units = borrowUnits(text);
  return workspace.cells.subarray(0, scan(text, units, workspace.cells));
}

/** The head of a word that is already folded. */
export function headOf(word: string): number {
  let head = 0;
  for (let at = 0; at < HEAD_LETTERS; at++)
    head = (head << 5) | (at < word.length ? headDigit(word.charCodeAt(at)) : 0);
  return head;
}

export const tokenize = (text: string): Tokens => new Tokens(text, borrowCells(text).slice());
