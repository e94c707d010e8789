// How a mark knows its item without the id: a feed may rename an entry, or make its id from a link that keeps changing.
import { hash } from "node:crypto";
import type { Enclosure, Item } from "../../../schemas/item.ts";
import { fileOf, filePath } from "../feed/enclosures.ts";
import { canonicalLink } from "../links/canonical.ts";
import { pageOf, reachOf } from "../links/reach.ts";

export interface Content {
  item: Pick<Item, "title" | "summary" | "url" | "published_at">;
  details: { enclosures: Enclosure[] } | null;
}

/** Stands for the date of an item that has none. The normalizer never gives it to an item. */
export const UNDATED = "1970-01-01T00:00:00Z";

/** A hash, in hexadecimal, of what an item says and where it leads, but for its link's query. */
export function gistOf({ item, details }: Content): string {
  const parts = [item.title, item.summary, item.url?.replace(/\?[^#]*/, ""), filePath(fileOf(details?.enclosures))];
  return hash("sha256", parts.join("\n")).slice(0, 32);
}

/**
 * The date under which an entry with the item's gist is the item, whatever its id. Null if it could be another event that
 * reads alike, which it takes two of a date, a text and an article's link to rule out.
 */
export function dateOfCopies({ item }: Content): string | null {
  const link = canonicalLink(item.url);
  const namesArticle = link && !pageOf(link).includes("?") && reachOf(pageOf(link)) === "article";
  return [item.published_at, item.summary, namesArticle].filter(Boolean).length >= 2
    ? (item.published_at ?? UNDATED)
    : null;
}
