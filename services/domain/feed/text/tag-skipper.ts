import { BLOCK, extendKey, HIDDEN, needsNoEnd, READING, roleOf, UNKNOWN } from "./html-tags.ts";

const [LT, GT, SLASH, EQUALS, COLON, SPACE] = [0x3c, 0x3e, 0x2f, 0x3d, 0x3a, 0x20];
const isLetter = (byte: number) => ((byte | 0x20) - 0x61) >>> 0 < 26;
const isNamePart = (byte: number) => isLetter(byte) || (byte - 0x30) >>> 0 < 10 || byte === 0x2d || byte === 0x5f;
const ENDS_WORD = new Set(Buffer.from(" ,.?-"));
/** Its end tag may be left out, so any tag but one of emphasis ends it. */
const READING_END = /(?=<(?!\/?(?:span|b|i|em|strong|small|font)\b))/gi;

/** What ordinary prose never has: an end tag, an attribute, a comment, or a tag that needs no end. */
export const SURE_MARKUP =
  /<(?:\/[a-z][\w:-]*>|[a-z][\w:-]*\s(?:\s*[\w:-]+=|[^<>]*=\s?["'])|(?:br|hr)\s*\/?>|[a-z]+ ?\/>|!--)/i;

/** Steps over the markup of one text, in time linear in its length however broken it is. */
export class TagSkipper {
  /** Whether the markup last skipped separates words. */
  separates = false;
  private readonly source: Buffer;
  private readonly end: number;
  private view: string | undefined;
  private sure: boolean | undefined;
  /** Before this position quotes are known not to pair up. */
  private quotesFrom = 0;
  /** Whether the attributes last skipped had a value in quotes. */
  private sawQuotes = false;

  constructor(source: Buffer, end: number) {
    this.source = source;
    this.end = end;
  }

  get isSurelyMarkup(): boolean {
    this.sure ??= SURE_MARKUP.test(this.text());
    return this.sure;
  }

  /** The position after the markup that starts at a `<`, or -1 if the `<` is ordinary text. */
  skip(at: number): number {
    const { source, end } = this;
    const closing = source[at + 1] === SLASH;
    const nameStart = at + (closing ? 2 : 1);
    if (nameStart >= end) return -1;
    if (!isLetter(source[nameStart] as number)) return closing ? -1 : this.skipDeclaration(at);
    let key = 0;
    let i = nameStart;
    for (; i < end; i++) {
      const byte = source[i] as number;
      if (isNamePart(byte)) key = extendKey(key, byte);
      else if (byte === COLON && source[i + 1] !== SLASH) key = 0;
      else break;
    }
    const next = i < end ? (source[i] as number) : SPACE;
    if (next !== GT && next !== SLASH && next > SPACE) return -1;
    const role = roleOf(key);
    // In a text without markup, neither `Vec<T>`, "the <video> element" nor `a<b and c>d` is a tag.
    const isBare = next === GT || next === SLASH || source[i + 1] === SLASH;
    const isDoubtful = role === UNKNOWN || (next === GT && !closing && this.standsAsWord(at, i + 1, key));
    if (isDoubtful && !this.isSurelyMarkup) return -1;
    const after = next === GT ? i + 1 : this.skipAttributes(i);
    if (!isBare && !this.sawQuotes && !this.isSurelyMarkup) return -1;
    this.separates = role === BLOCK || role === HIDDEN;
    if (role < HIDDEN || closing || after < 0 || source[after - 2] === SLASH) return after;
    if (role === READING) return this.skipPast(READING_END, after);
    return this.skipPast(new RegExp(`</${source.toString("latin1", nameStart, i)}\\s*>`, "gi"), after);
  }

  private standsAsWord(start: number, end: number, key: number): boolean {
    const { source } = this;
    return source[start - 1] === SPACE && end < this.end && ENDS_WORD.has(source[end] as number) && !needsNoEnd(key);
  }

  private skipAttributes(from: number): number {
    const { source, end } = this;
    this.sawQuotes = false;
    const pairsQuotes = from >= this.quotesFrom;
    let hasValue = false;
    let i = from;
    for (; i < end; i++) {
      const byte = source[i];
      if (byte === GT) return i + 1;
      if (byte === LT) break;
      if (byte !== EQUALS) continue;
      hasValue = true;
      const quote = source[i + 1];
      if (pairsQuotes && (quote === 0x22 || quote === 0x27)) {
        this.sawQuotes = true;
        i += 2;
        while (i < end && source[i] !== quote) i++;
      }
    }
    if (pairsQuotes && hasValue) {
      this.quotesFrom = i;
      return this.skipAttributes(from);
    }
    // Publishers cut their summaries anywhere, in the middle of a tag too.
    return hasValue && i >= end ? end : -1;
  }

  private skipDeclaration(at: number): number {
    const mark = this.source[at + 1];
    if (mark !== 0x21 && mark !== 0x3f) return -1;
    const start = this.text().slice(at, at + 9);
    this.separates = false;
    if (start.startsWith("<!--")) return this.skipPast(/-->/g, at + 2);
    return /^<(?:!doctype|!\[(?:end)?if|\?xml)/i.test(start) ? this.skipPast(/>/g, at) : -1;
  }

  private skipPast(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return pattern.test(this.text()) ? pattern.lastIndex : this.end;
  }

  private text(): string {
    this.view ??= this.source.toString("latin1", 0, this.end);
    return this.view;
  }
}
