import { isUtf8 } from "node:buffer";
import { isChallenge } from "../html/challenge.ts";
import { OBSTACLE_MESSAGES } from "../html/obstacle.ts";
import type { ByteString } from "./byte-view.ts";
import { ByteView } from "./byte-view.ts";
import { toUtf8 } from "./encoding.ts";
import { FeedError } from "./feed-error.ts";
import type { FeedDocument, SplitFeed, Utf8Document } from "./format.ts";
import { isJsonFeed, mentionsJsonFeed, readJsonFeed } from "./json/json-feed.ts";
import { splitJson } from "./json/split.ts";
import { checkDocumentSize, FEED_LIMITS } from "./limits.ts";
import type { SplitList } from "./reader.ts";
import { sitemapRootOf } from "./sitemap/elements.ts";
import { readSitemap } from "./sitemap/sitemap.ts";
import { isStateFeed, readStateFeed } from "./state-feed/state-feed.ts";
import { findRoot } from "./xml/root.ts";
import { readXmlFeed } from "./xml/xml-feed.ts";

/** Formats that are a JSON object with an `items` array. The first that recognises a document reads it. */
const JSON_FORMATS = [
  { recognises: isStateFeed, read: readStateFeed },
  { recognises: isJsonFeed, read: readJsonFeed },
];

const STARTS_AS_JSON = /^(?:\xef\xbb\xbf|[ \t\r\n])*(?:\{\s*["}]|\[\s*[[\]{"\d])/;

export type SplitDocument = SplitList & { invalidUtf8: boolean };

/** A feed of any format, or a sitemap. */
export const splitFeed = (document: FeedDocument, mapping?: unknown) =>
  splitAsUtf8(document, (utf8) => splitUtf8(utf8, mapping));

export function splitAsUtf8(document: FeedDocument, split: (utf8: Utf8Document) => SplitList): SplitDocument {
  checkDocumentSize(document.bytes);
  const bytes = toUtf8(document);
  const feed = split({ view: new ByteView(bytes), url: document.url });
  // A cut may fall inside a character.
  const end = feed.cutOff ? bytes.findLastIndex((byte) => byte < 0x80) + 1 : bytes.length;
  return Object.assign(feed, { invalidUtf8: !isUtf8(bytes.subarray(0, end)) });
}

function splitUtf8(utf8: Utf8Document, mapping: unknown): SplitFeed {
  const start = utf8.view.slice(0, FEED_LIMITS.leadingBytes);
  if (!STARTS_AS_JSON.test(start)) {
    const sitemap = sitemapRootOf(start);
    if (sitemap) return readSitemap(utf8, sitemap);
    const root = findRoot(start);
    if (root) return readXmlFeed(utf8, root);
    if (!isJsonFeedAfterJunk(start)) throw describeOther(start, utf8);
  }
  const json = splitJson(utf8.view.bytes);
  const format = json && JSON_FORMATS.find(({ recognises }) => recognises(json));
  if (json && format) return format.read(utf8, json, mapping);
  throw new FeedError(
    "not_a_feed",
    "The document is JSON, but not a JSON Feed or a snapshot feed. A list in it can be read as a JSON list.",
  );
}

/** Whether the bytes begin as a feed does. It looks at no entry, so `readFeed` may still refuse the document. */
export function looksLikeFeed(bytes: Uint8Array, contentType: string | null = null): boolean {
  try {
    const start = toUtf8({ bytes: bytes.subarray(0, FEED_LIMITS.leadingBytes), contentType }).toString("latin1");
    if (!STARTS_AS_JSON.test(start)) return findRoot(start) !== null || isJsonFeedAfterJunk(start);
    // JSON members come in any order, so only the whole document can say no.
    return mentionsJsonFeed(start) || Boolean(splitFeed({ bytes, contentType, url: null }));
  } catch (error) {
    if (error instanceof FeedError) return false;
    throw error;
  }
}

const isHtml = (start: ByteString) => /<(?:!doctype\s+html|html|head|body)[\s>]/i.test(start);
const isJsonFeedAfterJunk = (start: ByteString) => mentionsJsonFeed(start) && !isHtml(start);

function describeOther(start: ByteString, { view, url }: Utf8Document): FeedError {
  if (/^[\s\xef\xbb\xbf]*$/.test(start)) return new FeedError("empty", "The document is empty.");
  if (/^\s*(?:\0<\0|<\0.\0)/s.test(start)) {
    return new FeedError("encoding", "The document seems to be UTF-16 without a byte order mark; save it as UTF-8.");
  }
  if (start.startsWith("\x1f\x8b")) return new FeedError("not_a_feed", "The document is gzip data; unpack it first.");
  if (start.includes("\0")) return new FeedError("not_a_feed", "The document is binary data, not a feed.");
  const element = /<([a-z][\w:.-]{0,40})[\s/>]/i.exec(start)?.[1];
  if (element === "opml") return new FeedError("not_a_feed", "The document is an OPML list of feeds, not a feed.");
  if (isHtml(start) || /^(?:div|p|h1|br|script|meta|title)$/i.test(element ?? "")) {
    const isChecked = isChallenge(view.bytes.subarray(0, FEED_LIMITS.leadingBytes), url);
    return new FeedError(
      "html_page",
      isChecked ? OBSTACLE_MESSAGES.bot_challenge : "The document is an HTML page, not a feed.",
    );
  }
  const what = element ? `XML whose root is <${element}>` : "plain text";
  return new FeedError("not_a_feed", `The document is ${what}, not a feed.`);
}
