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

export interface Entry {
  item: Item;
  details: Details | null;
}
