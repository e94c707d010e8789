import type { ByteString, Span } from "../format.ts";
import { checkEntryCount } from "../limits.ts";
import { CDATA_END, CDATA_START } from "./character-data.ts";
import type { Scope } from "./namespaces.ts";
import { type StartTag, startTagAt } from "./tags.ts";

export interface EntrySpan extends Span {
  tag: StartTag;
  contentEnd: number;
}

export interface XmlSplit {
  /** Entries and tombstones, in document order. */
  spans: EntrySpan[];
  /** Where the whole part of the feed ends. */
  end: number;
  cutOff: boolean;
}

const ENTRY_NAMES = new Set(["item", "entry", "podcast:liveitem", "at:deleted-entry"]);
const LANDMARK = /<(?:!\[CDATA\[|!--|\/?(?:[\w.-]{1,40}:)?(?:item|entry|liveItem|deleted-entry)[\s/>])/gi;

/** Finds the entries without parsing them, so that a fault in one cannot hide another. */
export function splitXml(view: ByteString, root: StartTag, scope: Scope): XmlSplit {
  const spans: EntrySpan[] = [];
  // Entries whose end tag has not come yet; one that proves to hold others takes their place.
  const open: number[] = [];
  const rootEnd = lastEndTag(view, root);
  const sections = new SectionSkipper(view, rootEnd >= 0);
  let from = root.start;
  for (LANDMARK.lastIndex = from; LANDMARK.test(view); LANDMARK.lastIndex = from) {
    from = LANDMARK.lastIndex;
    const at = view.lastIndexOf("<", from - 1);
    const mark = view[at + 1];
    const current = open.length > 0 ? spans[open[open.length - 1] as number] : undefined;
    if (mark === "!") from = sections.skip(at, current?.tag.name);
    else if (mark === "/") {
      if (!current || view.slice(at + 2, from - 1).toLowerCase() !== current.tag.name.toLowerCase()) continue;
      spans.length = (open.pop() as number) + 1;
      current.contentEnd = at;
      current.end = view[from - 1] === ">" ? from : from - 1;
    } else {
      const tag = startTagAt(view, at);
      if (!tag || !ENTRY_NAMES.has(scope.within(tag.attributes).resolve(tag.name))) continue;
      from = tag.end;
      if (!tag.selfClosing) open.push(spans.length);
      checkEntryCount(spans.push({ tag, start: at, contentEnd: from, end: from }));
    }
  }
  const last = spans.at(-1);
  const cutOff = !root.selfClosing && rootEnd < (last?.contentEnd ?? root.end);
  let end = cutOff ? view.length : Math.max(rootEnd, root.end);
  if (cutOff && last && open.at(-1) === spans.length - 1) {
    end = last.start;
    spans.pop();
  }
  for (const index of open) {
    const span = spans[index];
    if (span) span.contentEnd = span.end = spans[index + 1]?.start ?? end;
  }
  return { spans, end, cutOff };
}

function lastEndTag(view: ByteString, root: StartTag): number {
  const at = view.lastIndexOf(`</${root.name}`);
  return at >= 0 && /^\s*>/.test(view.slice(at + root.name.length + 2)) ? at : -1;
}

/** Steps over CDATA sections and comments, and notices one whose publisher forgot to end it. */
class SectionSkipper {
  private readonly view: ByteString;
  private readonly isWhole: boolean;
  private readonly found = new Map<string, number>();

  constructor(view: ByteString, isWhole: boolean) {
    this.view = view;
    this.isWhole = isWhole;
  }

  skip(at: number, entryName: string | undefined): number {
    const isCdata = this.view[at + 2] === "[";
    const inside = at + 4;
    const close = this.find(isCdata ? CDATA_END : "-->", inside);
    if (close === this.view.length) return this.isWhole ? inside : close;
    if (entryName === undefined) return close;
    // If it runs past its entry's end and another opens on the way, the terminator is that one's.
    const entryEnd = this.find(`</${entryName}>`, inside);
    const runsOn = entryEnd < close && this.find(isCdata ? CDATA_START : "<!--", entryEnd) < close;
    const quotesTerminator = isCdata && this.view.startsWith(CDATA_START, close + CDATA_END.length);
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
