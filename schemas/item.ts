export const KINDS = ["video", "article", "post", "stream"] as const;
export type Kind = (typeof KINDS)[number];

/** The frozen item, as `item.avsc` defines it. */
export interface Item {
  source_id: number;
  external_id: string;
  title: string | null;
  url: string | null;
  author: string | null;
  summary: string | null;
  thumbnail_url: string | null;
  published_at: string | null;
  kind: Kind;
}

/** In code points. */
export const ITEM_LIMITS = { external_id: 512, title: 500, author: 200, summary: 500 } as const;

export interface Enclosure {
  url: string;
  media_type: string | null;
  bytes: number | null;
}

/** What the frozen item cannot hold. */
export interface Details {
  /** The whole plain text; null when the summary already holds all of it. */
  text: string | null;
  categories: string[];
  enclosures: Enclosure[];
  language: string | null;
  /** A state feed's item, whole, as JSON. */
  structured: string | null;
}

/** What a feed gives beyond the item and its details. It travels in a header, and most entries have none. */
export interface Extras {
  /** Every name and handle, where the item's `author` does not hold them all. */
  authors?: string[];
  /** The article's address, where the feed names it beside a link that forwards to it. */
  original_url?: string;
}

export interface Entry {
  item: Item;
  details: Details | null;
  extras?: Extras | undefined;
}

/** What a user can choose to tell a source's entries apart. */
export const IDENTITIES = ["id", "link", "title_and_date"] as const;
export type Identity = (typeof IDENTITIES)[number];

/** How an entry stood in the document that brought it. Times are in milliseconds. */
export interface Listing {
  /** The entry's `updated`, where that is not its `published_at`. */
  updated?: number;
  /** The newest date that its feed had shown, its own included. */
  newest?: number;
  /** Another entry had its link. */
  sharesLink?: true;
  /** Another entry had its date. */
  sharesDate?: true;
  /** The external id of the entry whose place it took, when the feed gave new ids to what it had listed. */
  replaces?: string;
  identity?: Identity;
}

export interface Annotations {
  extras?: Extras | undefined;
  listing?: Listing | undefined;
}
