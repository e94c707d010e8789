import type { ByteString } from "../byte-view.ts";
import { ByteView } from "../byte-view.ts";
import { parseFeedDate } from "../dates.ts";
import type { SplitFeed, Tombstone, Utf8Document } from "../format.ts";
import { FEED_LIMITS } from "../limits.ts";
import { cleanId } from "../text/clean.ts";
import { expandEntities } from "./doctype.ts";
import { attribute } from "./element.ts";
import { ENTRY, readEntry } from "./entry.ts";
import { HEAD, readHead } from "./head.ts";
import { type Element, readElement, vocabulary } from "./outline.ts";
import { findRoot, type Root } from "./root.ts";
import { type EntrySpan, splitXml, type XmlSplit } from "./split.ts";
import { type StartTag, startTagAt, TagFinder } from "./tags.ts";

const NOTHING = vocabulary("");
/** Views and ratings, which YouTube and PeerTube change between any two polls. */
const STATISTICS = /<([\w.-]+:)community>(?:\s*<\1(?:starRating|statistics|tags)\b[^<>]*>)*/;

/** RSS 0.9x, 1.0 and 2.0, and Atom 0.3 and 1.0. */
export function readXmlFeed(original: Utf8Document, originalRoot: Root): SplitFeed {
  const { document, root } = withEntitiesExpanded(original, originalRoot);
  const { view } = document;
  const { buffer, byteOffset } = view.bytes;
  const channel = channelOf(view.slice(0, FEED_LIMITS.leadingBytes), root);
  const scope = channel ? root.scope.within(channel.attributes).asFeed() : root.scope;
  const split = splitXml(view, root.tag, scope);

  const rootElement = readElement(
    withoutDeclarations(root.tag),
    channel ? "" : outsideEntries(view, root.tag, split),
    scope,
    HEAD,
  );
  const head = channel ? readElement(channel, outsideEntries(view, channel, split), scope, HEAD) : rootElement;
  const { info, inherited, paging } = readHead(rootElement, head, document.url);

  const elementOf = ({ tag, contentEnd }: EntrySpan, wanted = ENTRY) =>
    readElement(tag, view.slice(tag.end, contentEnd), scope.within(tag.attributes), wanted);
  const isTombstone = ({ tag }: EntrySpan) => tag.name.length > 12 && /deleted-entry$/i.test(tag.name);
  const entries = split.spans.filter((span) => !isTombstone(span));
  const hasStatistics = inherited.kind === "video" || root.tag.attributes.includes("youtube.com");
  return {
    info: { format: root.format, ...info },
    ...paging,
    cutOff: split.cutOff,
    context: [inherited, scope],
    tombstones: split.spans.filter(isTombstone).map((span) => tombstoneIn(elementOf(span, NOTHING))),
    count: entries.length,
    content(index) {
      const { start, end } = entries[index] as EntrySpan;
      return hasStatistics
        ? view.slice(start, end).replace(STATISTICS, "")
        : new Uint8Array(buffer, byteOffset + start, end - start);
    },
    read: (index, depth = "whole") => readEntry(elementOf(entries[index] as EntrySpan), inherited, depth),
  };
}

function withEntitiesExpanded(document: Utf8Document, root: Root): { document: Utf8Document; root: Root } {
  const prolog = document.view.slice(0, root.tag.start);
  if (!prolog.includes("<!ENTITY")) return { document, root };
  const view = expandEntities(prolog, document.view.slice(root.tag.start, document.view.length));
  const expandedRoot = findRoot(view.slice(0, FEED_LIMITS.leadingBytes));
  if (!expandedRoot) return { document, root };
  return { document: { ...document, view: new ByteView(Buffer.from(view, "latin1")) }, root: expandedRoot };
}

/** The root's many namespace declarations have been read already; only `xml:base` and `xml:lang` matter now. */
function withoutDeclarations(tag: StartTag): StartTag {
  return tag.attributes.includes("xml:") ? tag : { ...tag, attributes: "" };
}

function channelOf(view: ByteString, root: Root): StartTag | null {
  if (root.format === "atom") return null;
  const tags = new TagFinder(view);
  for (let at = tags.next(root.tag.end); at >= 0; at = tags.next(at + 1)) {
    const tag = startTagAt(view, at);
    if (tag && root.scope.within(tag.attributes).asFeed().resolve(tag.name).name === "channel") return tag;
  }
  return null;
}

/** The feed's own elements may come before, between or after its entries. */
function outsideEntries(view: ByteView, parent: StartTag, { spans, end }: XmlSplit): ByteString {
  let outside = "";
  let from = parent.end;
  for (const span of spans) {
    const firstTag = view.indexOf("<", from);
    if (firstTag >= 0 && firstTag < span.start) outside += view.slice(firstTag, span.start);
    from = Math.max(from, span.end);
  }
  return outside + view.slice(from, end);
}

function tombstoneIn(element: Element): Tombstone {
  const id = cleanId(attribute(element, "ref")).replace(/^yt:video:/, "");
  return { id, deletedAt: parseFeedDate(attribute(element, "when")) };
}
