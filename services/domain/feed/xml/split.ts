import type { ByteView } from "../byte-view.ts";
import type { Span } from "../format.ts";
import { checkEntryCount } from "../limits.ts";
import type { Scope } from "./namespaces.ts";
import { SectionSkipper } from "./section-skipper.ts";
import { hasName, NAME_BYTES, type StartTag, startTagAt } from "./tags.ts";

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
const [EXCLAMATION, SLASH, GT] = [0x21, 0x2f, 0x3e];
const [EM, RY] = [0x656d, 0x7279];
const NOTHING_AFTER = /^[^>]*>\s*(?:$|<!--)/;
const ENTRY_TAG = /^<\/?(?:[\w.-]{1,40}:)?(?:item|entry|liveItem|deleted-entry)$/i;

/** Finds the entries without parsing them, so that a fault in one cannot hide another. */
export function splitXml(view: ByteView, root: StartTag, scope: Scope): XmlSplit {
  const spans: EntrySpan[] = [];
  // Entries whose end tag has not come yet.
  const open: number[] = [];
  let rootEnd = lastEndTag(view, root);
  const sections = new SectionSkipper(view, rootEnd >= 0 && NOTHING_AFTER.test(view.slice(rootEnd, view.length)));
  const { bytes } = view;
  let from = root.start;
  for (let at = view.indexOf("<", from); at >= 0; at = view.indexOf("<", from)) {
    const mark = bytes[at + 1];
    from = endOfName(bytes, at + (mark === SLASH ? 2 : 1));
    if (mark !== EXCLAMATION && !mayBeEntryTag(view, at, from)) continue;
    const current = open.length > 0 ? spans[open[open.length - 1] as number] : undefined;
    if (mark === EXCLAMATION) {
      from = sections.skip(at, current?.tag.name);
      // What looked like the end of the feed is only quoted.
      if (at < rootEnd && rootEnd < from) rootEnd = -1;
    } else if (mark === SLASH) {
      if (!current || from === view.length || !hasName(view.slice(at + 2, from), 0, current.tag.name)) continue;
      closeEntry(spans, open.pop() as number, { start: at, end: bytes[from] === GT ? from + 1 : from }, view);
    } else {
      const tag = startTagIn(view, at, from);
      if (!tag || !ENTRY_NAMES.has(scope.within(tag.attributes).resolve(tag.name).name)) continue;
      from = tag.end;
      if (current && isOnlyMentioned(view, tag)) continue;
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

/** An entry inside a field of another is part of that field. Those that a late end tag merely encloses are not. */
function closeEntry(spans: EntrySpan[], index: number, endTag: Span, view: ByteView): void {
  const entry = spans[index] as EntrySpan;
  const firstInside = spans[index + 1];
  const followsAnEntry = /<\/(?:item|entry)>\s*$/i;
  if (firstInside && followsAnEntry.test(view.slice(Math.max(0, endTag.start - 100), endTag.start))) {
    entry.contentEnd = entry.end = firstInside.start;
  } else {
    if (firstInside) spans.length = index + 1;
    entry.contentEnd = endTag.start;
    entry.end = endTag.end;
  }
}

/** Whether the next tag closes some other element, as in a description that says "use <item> tags" unescaped. */
function isOnlyMentioned(view: ByteView, tag: StartTag): boolean {
  const at = nextTag(view, tag.end);
  return view.bytes[at + 1] === SLASH && !hasName(view.slice(at + 2, at + 3 + tag.name.length), 0, tag.name);
}

function endOfName(bytes: Buffer, start: number): number {
  let end = start;
  while (end < bytes.length && NAME_BYTES[bytes[end] as number]) end++;
  return end;
}

/** The last two letters rule out nearly every other tag before a string is made of it. */
function mayBeEntryTag(view: ByteView, at: number, nameEnd: number): boolean {
  const ending = (((view.bytes[nameEnd - 2] as number) << 8) | (view.bytes[nameEnd - 1] as number) | 0x2020) >>> 0;
  return (ending === EM || ending === RY) && ENTRY_TAG.test(view.slice(at, nameEnd));
}

function startTagIn(view: ByteView, at: number, nameEnd: number): StartTag | null {
  const tag = startTagAt(view.slice(at, view.bytes[nameEnd] === GT ? nameEnd + 1 : nextTag(view, nameEnd)), 0);
  if (tag) [tag.start, tag.end] = [at, at + tag.end];
  return tag;
}

function nextTag(view: ByteView, from: number): number {
  const at = view.indexOf("<", from);
  return at < 0 ? view.length : at;
}

function lastEndTag(view: ByteView, root: StartTag): number {
  const at = view.bytes.lastIndexOf(`</${root.name}`, undefined, "latin1");
  const nameEnd = at + root.name.length + 2;
  return at >= 0 && /^\s*>/.test(view.slice(nameEnd, nextTag(view, nameEnd))) ? at : -1;
}
