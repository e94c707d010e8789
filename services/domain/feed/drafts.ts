import { ITEM_LIMITS } from "../../../schemas/item.ts";
import type { Draft, FeedHead } from "./format.ts";
import { entryKind } from "./kind.ts";
import { cut } from "./text/clean.ts";

/** An entry of a document that is no feed, and so has only some of the fields. */
export function draftOf(fields: Partial<Draft>): Draft {
  const { id = null, url = null, title = null, summary = null, text = summary } = fields;
  return {
    id,
    url,
    title,
    summary,
    text,
    author: fields.author ?? null,
    thumbnail_url: fields.thumbnail_url ?? null,
    published_at: fields.published_at ?? null,
    updated_at: null,
    kind: fields.kind ?? entryKind({ id, url, title }, "site", false),
    categories: fields.categories ?? [],
    enclosures: [],
    language: fields.language ?? null,
    structured: null,
  };
}

export function headOf(format: string, title: string | null, siteUrl: string | null): FeedHead {
  const links = { site_url: siteUrl, self_url: null, hub_url: null };
  return { format, title: cut(title, ITEM_LIMITS.title), ...links, ttl_minutes: null, complete: false };
}
