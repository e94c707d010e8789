import type { ByteString } from "../byte-view.ts";
import { CDATA_END, CDATA_START } from "./character-data.ts";

export interface StartTag {
  name: string;
  attributes: ByteString;
  /** False if a quote is left open, which the XML parser would follow past the end of the tag. */
  wellQuoted: boolean;
  selfClosing: boolean;
  start: number;
  end: number;
}

const [GT, SLASH] = [0x3e, 0x2f];
const QUOTED_ATTRIBUTES = /[^<>"']*(?:(?:"[^"]{0,65536}"|'[^']{0,65536}')(?=[\s/>\w])[^<>"']*){0,500}>/y;
const ANY_ATTRIBUTES = /[^<>]*>/y;

const startsName = (code: number) => ((code | 0x20) - 0x61) >>> 0 < 26 || code === 0x5f || code > 0x7f;
/** 1 for each byte that may be part of a name. */
export const NAME_BYTES = new Uint8Array(256).map((_, code) =>
  Number(startsName(code) || (code >= 0x2d && code <= 0x3a && code !== SLASH)),
);
const continuesName = (code: number) => NAME_BYTES[code & 0xff] === 1;

/** The start tag at a `<`, or null if there is none. */
export function startTagAt(view: ByteString, start: number): StartTag | null {
  if (!startsName(view.charCodeAt(start + 1))) return null;
  let nameEnd = start + 2;
  while (continuesName(view.charCodeAt(nameEnd))) nameEnd++;
  const name = view.slice(start + 1, nameEnd);
  const next = view.charCodeAt(nameEnd);
  if (next === GT) return { name, attributes: "", wellQuoted: true, selfClosing: false, start, end: nameEnd + 1 };
  if (next > 0x20 && next !== SLASH) return null;
  const quotedEnd = matchEnd(QUOTED_ATTRIBUTES, view, nameEnd);
  const end = quotedEnd < 0 ? matchEnd(ANY_ATTRIBUTES, view, nameEnd) : quotedEnd;
  if (end < 0) return null;
  const selfClosing = view.charCodeAt(end - 2) === SLASH;
  const attributes = view.slice(nameEnd, end - (selfClosing ? 2 : 1));
  return { name, attributes, wellQuoted: quotedEnd >= 0, selfClosing, start, end };
}

function matchEnd(sticky: RegExp, view: ByteString, from: number): number {
  sticky.lastIndex = from;
  return sticky.test(view) ? sticky.lastIndex : -1;
}

/** Finds the tags of one piece of XML, past its CDATA sections and comments. */
export class TagFinder {
  readonly view: ByteString;
  /** Terminators that the rest of the text lacks; searching again for each opener would take quadratic time. */
  private missing = "";
  /** Likewise, once tags have proved not to pair up, the first end tag of a name is taken. */
  private balanced = true;

  constructor(view: ByteString) {
    this.view = view;
  }

  /** The position of the next `<` outside CDATA and comments, or -1. */
  next(from: number): number {
    const { view } = this;
    let at = view.indexOf("<", from);
    while (at >= 0 && view.charCodeAt(at + 1) === 0x21) {
      const terminator = view.startsWith(CDATA_START, at) ? CDATA_END : view.startsWith("<!--", at) ? "-->" : "";
      const close = this.missing.includes(terminator) ? -1 : view.indexOf(terminator, at + 4);
      if (close < 0 && !this.missing.includes(terminator)) this.missing += terminator;
      at = view.indexOf("<", Math.max(close, at + 1));
    }
    return at;
  }

  /** The position of the end tag that matches a start tag, or -1. */
  endOf(tag: StartTag): number {
    const { view } = this;
    let depth = 0;
    let first = -1;
    for (let at = this.next(tag.end); at >= 0; at = this.next(at + 1)) {
      if (view.charCodeAt(at + 1) === SLASH) {
        if (!hasName(view, at + 2, tag.name)) continue;
        if (depth-- === 0 || !this.balanced) return at;
        if (first < 0) first = at;
      } else if (hasName(view, at + 1, tag.name) && startTagAt(view, at)?.selfClosing === false) depth++;
    }
    this.balanced &&= first < 0;
    // A title that mentions "<title>" unescaped has one end tag for two start tags.
    return tag.attributes === "" ? first : -1;
  }
}

/** Whether a name is written at this position, in either case. */
export function hasName(view: ByteString, at: number, name: string): boolean {
  if (continuesName(view.charCodeAt(at + name.length))) return false;
  if (view.startsWith(name, at)) return true;
  return view.slice(at, at + name.length).toLowerCase() === name.toLowerCase();
}
