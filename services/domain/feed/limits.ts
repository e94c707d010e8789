import { FeedError } from "./feed-error.ts";

/** A document past one of these is refused. */
export const FEED_LIMITS = {
  documentBytes: 128 * 1024 * 1024,
  entries: 500_000,
  /** Elements that are read in one entry, or in the feed's head. */
  fields: 20_000,
  nesting: 64,
  /** What a DOCTYPE's own entities may add to the document. */
  expansionBytes: 4 * 1024 * 1024,
  /** How far into the document the feed must begin. */
  leadingBytes: 64 * 1024,
} as const;

/** An entry past one of these is cut. Together they keep an encoded entry under 3 MB. */
export const DETAIL_LIMITS = {
  textBytes: 2_000_000,
  urlLength: 8192,
  categories: 100,
  enclosures: 50,
  /** Of a category, a media type or a language, in code points. */
  labelLength: 200,
} as const;

export function checkDocumentSize(bytes: Uint8Array): void {
  if (bytes.length > FEED_LIMITS.documentBytes) {
    throw new FeedError("too_large", `The document is larger than ${FEED_LIMITS.documentBytes / 2 ** 20} MiB.`);
  }
}

export function checkEntryCount(count: number): void {
  if (count > FEED_LIMITS.entries) {
    throw new FeedError("too_large", `The document has more than ${FEED_LIMITS.entries} entries.`);
  }
}

const LISTED_ITEMS = 20_000;

/** For a page, whose items cost more to find than a feed's do. */
export function checkListLength(count: number): void {
  if (count > LISTED_ITEMS) throw new FeedError("too_large", `The list has more than ${LISTED_ITEMS} items.`);
}
