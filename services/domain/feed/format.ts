import type { Details, Item } from "../../../schemas/item.ts";
import type { ByteView } from "./byte-view.ts";
import type { KindHint } from "./kind.ts";

export interface FeedDocument {
  bytes: Uint8Array;
  /** The address that the bytes came from, after redirects. */
  url: string | null;
  /** The Content-Type header. */
  contentType: string | null;
  linkHeader?: string | null;
}

export interface FeedInfo {
  /** `rss`, `rdf`, `atom`, `json`, `snapshot`, `sitemap`, `page` or `json_list`. */
  format: string;
  title: string | null;
  site_url: string | null;
  self_url: string | null;
  hub_url: string | null;
  ttl_minutes: number | null;
  /** The document claims to list every entry, so that an absent one is withdrawn. */
  complete: boolean;
  entry_count: number;
  /** The document was read as UTF-8 and has bytes that are not, which became U+FFFD. */
  invalid_utf8: boolean;
  /** Why the text may be garbled, in words for the user. */
  encoding_fault: string | null;
  /** Where a podcast says that its feed has moved. */
  new_url?: string | null;
  /** Some entries keep their ids though the feed has given them others. */
  unsteady_ids: boolean;
  /** Some entries' counters, clocks or dates have moved at every reading, and such changes are held back. */
  unsteady_numbers: boolean;
  /** What became of a listing page that has been redesigned. */
  warning?: string;
}

/** What a format reads from the document's head. */
export type FeedHead = Omit<FeedInfo, "entry_count" | "invalid_utf8" | "encoding_fault" | `unsteady_${string}`>;

export interface Utf8Document {
  view: ByteView;
  url: string | null;
}

/** An entry as its format reads it: clean text and absolute addresses, not yet cut to length or given an id. */
export interface Draft extends Omit<Item, "source_id" | "external_id">, Details {
  /** The publisher's own id. */
  id: string | null;
  /** When the entry was last edited, in the form of `published_at`. */
  updated_at: string | null;
  /** It gives no date of publication, and `updated_at` stands in. */
  isDatedByUpdate?: boolean;
  /** Every name and handle. */
  authors?: string[];
  original_url?: string | null;
}

/** What an entry takes from its feed. */
export interface Inherited {
  base: string | null;
  authors: string[];
  language: string | null;
  kind: KindHint;
}

export type Depth = "brief" | "whole";

export interface Tombstone {
  id: string;
  deletedAt: string | null;
}

/** A document whose entries have been found but not read. Each format makes one; `detect.ts` picks the format. */
export interface SplitFeed {
  info: FeedHead;
  cutOff: boolean;
  /** A state feed's `snapshotAt`, in milliseconds. */
  takenAt?: number | null;
  /** Everything outside an entry that `read` depends on, as JSON data. When it changes, every entry is read again. */
  context: unknown;
  tombstones: Tombstone[];
  /** The address that it gives for older entries. */
  olderPage?(): string | null;
  isWordPress?: boolean;
  count: number;
  /** Everything inside an entry that `read` depends on. */
  content(index: number): Uint8Array | string;
  /** A `"brief"` draft is enough for an item and its id, and may lack details. */
  read(index: number, depth?: Depth): Draft;
}

export interface Span {
  start: number;
  end: number;
}
