export * from "../schemas/decoder.ts";
export type { Details, Enclosure, Entry, Item, Kind } from "../schemas/item.ts";
export { ITEM_LIMITS, KINDS } from "../schemas/item.ts";
export type { FeedDocument, FeedErrorCode, FeedInfo, FeedReading, ReadOptions } from "./domain/feed/index.ts";
export { conformItem, FEED_LIMITS, FeedError, looksLikeFeed, readFeed } from "./domain/feed/index.ts";
