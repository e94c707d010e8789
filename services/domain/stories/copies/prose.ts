import { ITEM_LIMITS } from "../../../../schemas/item.ts";
import { type Tokens, tokenize } from "../../query/tokens.ts";

/** Signs that change what a number says. A dash between two numbers is not one. */
const SIGN_BEFORE = /(?:[<>≤≥]=?|\p{Sc})\s?$|\s[-−+]$/u;
const SENTENCE_END = /[.!?]\S{0,4}\s|[…。！？؟।|•]|\s[-–—]{1,3}\s/;
const ELLIPSIS = /^\s*[[(]?(?:…|\.\.\.)/;

/** A text as a row of words, whatever its case, accents, spacing and style of quotes. */
export class Prose {
  readonly text: string;
  readonly tokens: Tokens;
  /** Equal for equal words. */
  readonly words: Int32Array;

  constructor(text: string) {
    this.text = text;
    this.tokens = tokenize(text);
    this.words = new Int32Array(this.tokens.length);
    for (let index = 0; index < this.length; index++) this.words[index] = this.tokens.hash(index) + this.#signOf(index);
  }

  get length(): number {
    return this.words.length;
  }

  /** Whether it ends in an ellipsis, or is as long as a summary can be. */
  get looksCut(): boolean {
    if (ELLIPSIS.test(this.tokens.gapBefore(this.length))) return true;
    const length = this.text.length > 2 * ITEM_LIMITS.summary ? 0 : [...this.text].length;
    // A space at the cut is trimmed.
    return length === ITEM_LIMITS.summary || length === ITEM_LIMITS.summary - 1;
  }

  /** The words from one index up to another, with the signs around them. */
  slice(from: number, to: number): string {
    return from < to
      ? this.tokens.gapBefore(from) +
          this.text.slice(this.tokens.start(from), this.tokens.end(to - 1)) +
          this.tokens.gapBefore(to)
      : "";
  }

  /** Whether a sentence ends, or the text begins or ends, just before this word. */
  isEdge(index: number): boolean {
    return index <= 0 || index >= this.length || SENTENCE_END.test(this.tokens.gapBefore(index));
  }

  /** Whether the text breaks off just before this word. */
  breaksOff(index: number): boolean {
    const signs = this.tokens.gapBefore(index);
    return ELLIPSIS.test(signs) || (index === this.length && !SENTENCE_END.test(`${signs} `));
  }

  /** Where a script has no spaces, two characters count as a word. */
  countWords(from: number, to: number): number {
    let count = 0;
    for (let index = from; index < to; index++) count += this.tokens.head(index) === 0 ? 0.5 : 1;
    return count;
  }

  /** The hash of this many words in a row. */
  phrase(from: number, length: number): number {
    let hash = 0;
    for (let index = from; index < from + length; index++) {
      hash = Math.imul(hash ^ (this.words[index] ?? 0), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    return hash;
  }

  #signOf(index: number): number {
    if (this.text.charCodeAt(this.tokens.start(index)) > 0x39) return 0;
    const sign = SIGN_BEFORE.exec(this.tokens.gapBefore(index).slice(-3))?.[0].trim().replace("−", "-") ?? "";
    return (sign.codePointAt(0) ?? 0) * sign.length;
  }
}
