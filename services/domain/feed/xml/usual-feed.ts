import { isUtf8 } from "node:buffer";
import { ByteView } from "../byte-view.ts";
import type { FeedDocument, SplitFeed } from "../format.ts";
import { checkDocumentSize, FEED_LIMITS } from "../limits.ts";
import { findRoot } from "./root.ts";
import { readXmlFeed } from "./xml-feed.ts";

const USUAL_START = /^<\?xml version=["']1\.0["'](?: encoding=["']utf-8["'])? ?\?>\s*<(?:rss|feed)\s/i;

/** A file of RSS or Atom whose format and encoding leave nothing to detect. Null for any other document. */
export function splitUsualFeed({ bytes, url, contentType }: FeedDocument): SplitFeed | null {
  checkDocumentSize(bytes);
  const view = new ByteView(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength));
  const start = view.slice(0, FEED_LIMITS.leadingBytes);
  const root = contentType === null && USUAL_START.test(start) && isUtf8(bytes) && findRoot(start);
  return root ? readXmlFeed({ view, url }, root) : null;
}
