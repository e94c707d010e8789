import type { ByteString } from "../byte-view.ts";
import { Scope } from "./namespaces.ts";
import { type StartTag, startTagAt, TagFinder } from "./tags.ts";

export interface Root {
  format: "rss" | "rdf" | "atom";
  tag: StartTag;
  scope: Scope;
}

/** What a program that takes every document for HTML makes of a feed. */
const FEED_AS_BODY = /^\s*<body>\s*<(?:rss|feed)[\s>]/;

/** The element that makes the document a feed, past any junk that a server printed before it. */
export function findRoot(start: ByteString): Root | null {
  const tags = new TagFinder(start);
  let isFirst = true;
  for (let at = tags.next(0); at >= 0; at = tags.next(at + 1)) {
    const tag = startTagAt(start, at);
    if (!tag) continue;
    if (tag.name.toLowerCase() === "html" && !FEED_AS_BODY.test(start.slice(tag.end))) {
      // A page may quote a feed; only one that follows a whole page, or is all of one, is real.
      at = tags.endOf(tag);
      if (at < 0) return null;
    }
    const root = asRoot(tag, isFirst, start);
    if (root) return root;
    isFirst = false;
  }
  return null;
}

function asRoot(tag: StartTag, isFirst: boolean, start: ByteString): Root | null {
  const declared = new Scope().within(tag.attributes);
  const scope = declared.asFeed();
  const { name, namespace } = scope.resolve(tag.name);
  if (name === "rss" || (isFirst && name === "channel")) return { format: "rss", tag, scope };
  if (name === "rdf:rdf" && /<(?:[\w.-]+:)?(?:channel|item)[\s>]/.test(start)) return { format: "rdf", tag, scope };
  const isEntryDocument = isFirst && name === "entry" && namespace === "atom";
  const isFeed = name === "feed" && (scope === declared || /<entry[\s>]/.test(start));
  return isFeed || isEntryDocument ? { format: "atom", tag, scope } : null;
}
