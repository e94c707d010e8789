import type { ByteString } from "../format.ts";
import { Scope } from "./namespaces.ts";
import { type StartTag, startTagAt, TagFinder } from "./tags.ts";

export interface Root {
  format: "rss" | "rdf" | "atom";
  tag: StartTag;
  scope: Scope;
}

/** The element that makes the document a feed, past any junk that a server printed before it. */
export function findRoot(start: ByteString): Root | null {
  const tags = new TagFinder(start);
  let isFirst = true;
  for (let at = tags.next(0); at >= 0; at = tags.next(at + 1)) {
    const tag = startTagAt(start, at);
    if (!tag) continue;
    if (tag.name.toLowerCase() === "html") {
      // A page may quote a feed; only one that follows a whole page is real.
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
  const scope = new Scope().within(tag.attributes);
  const { name, namespace } = scope.resolve(tag.name);
  // RSS 2.0 has no namespace, and publishers make up their own.
  if (tag.name.toLowerCase() === "rss" || name === "rss" || (isFirst && name === "channel")) {
    return { format: "rss", tag, scope: scope.resolve("item").namespace === "?" ? scope.withDefault("rss") : scope };
  }
  if (name === "rdf:rdf" && /<(?:[\w.-]+:)?(?:channel|item)[\s>]/.test(start)) return { format: "rdf", tag, scope };
  const isEntryDocument = isFirst && name === "entry" && namespace === "atom";
  return name === "feed" || isEntryDocument ? { format: "atom", tag, scope } : null;
}
