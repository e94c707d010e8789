import type { ByteView } from "../byte-view.ts";
import { CDATA_END, CDATA_START } from "./character-data.ts";

/** How a CDATA section holds the text of a terminator. */
const REOPENED = CDATA_END + CDATA_START;

/** Steps over CDATA sections and comments, and notices one whose publisher forgot to end it. */
export class SectionSkipper {
  private readonly view: ByteView;
  private readonly isWhole: boolean;
  private readonly found = new Map<string, number>();

  constructor(view: ByteView, isWhole: boolean) {
    this.view = view;
    this.isWhole = isWhole;
  }

  skip(at: number, entryName: string | undefined): number {
    const start = this.view.slice(at, at + CDATA_START.length);
    const isCdata = start === CDATA_START;
    if (!isCdata && !start.startsWith("<!--")) return at + 1;
    const inside = at + 4;
    const close = this.find(isCdata ? CDATA_END : "-->", inside);
    if (close === this.view.length) return this.isWhole ? inside : close;
    if (entryName === undefined) return close;
    // If it runs past its entry's end and another opens on the way, the terminator is that one's.
    const opener = isCdata ? "![CDATA[" : "!--";
    if (this.find(opener, inside) > close) return close;
    const entryEnd = this.find(`</${entryName}>`, inside);
    const runsOn = entryEnd < close && this.find(`<${opener}`, entryEnd) < close;
    const quotesTerminator = isCdata && this.view.slice(close, close + REOPENED.length) === REOPENED;
    return runsOn && !quotesTerminator ? inside : close;
  }

  /** `indexOf` that never searches a stretch twice, and gives the length for a text that is absent. */
  private find(text: string, from: number): number {
    const known = this.found.get(text) ?? -1;
    if (known >= from) return known;
    const at = this.view.indexOf(text, from);
    this.found.set(text, at < 0 ? this.view.length : at);
    return at < 0 ? this.view.length : at;
  }
}
