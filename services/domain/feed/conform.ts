import {
  type Details,
  type Enclosure,
  type Entry,
  type Extras,
  ITEM_LIMITS,
  type Item,
  KINDS,
} from "../../../schemas/item.ts";
import { parseDate } from "./dates.ts";
import { FeedError } from "./feed-error.ts";
import type { Draft } from "./format.ts";
import { fitId } from "./ids.ts";
import { DETAIL_LIMITS } from "./limits.ts";
import { remembering } from "./remembering.ts";
import { cleanId, cleanText, cut, cutToBytes } from "./text/clean.ts";
import { webUrl } from "./urls.ts";

/** Room for the 5,000 authors of a paper in physics. */
const AUTHORS_BYTES = 100_000;

const line = (text: string | null | undefined, limit: number) => (text ? cut(cleanText(text), limit) : null);

/**
 * Makes an item from any producer obey the frozen rules; one that already does comes back equal. Its text is taken as
 * plain. Throws only if the id is blank or the kind unknown, which no cleaning can mend.
 */
export function conformItem(item: Pick<Item, "source_id" | "external_id" | "kind"> & Partial<Item>): Item {
  const id = cleanId(item.external_id);
  if (!id) throw new FeedError("invalid_item", "The item's external_id is blank.");
  if (!KINDS.includes(item.kind))
    throw new FeedError("invalid_item", `The item's kind is none of ${KINDS.join(", ")}.`);
  return {
    source_id: item.source_id,
    external_id: fitId(id),
    title: line(item.title, ITEM_LIMITS.title),
    url: webUrl(item.url),
    author: line(item.author, ITEM_LIMITS.author),
    summary: line(item.summary, ITEM_LIMITS.summary),
    thumbnail_url: webUrl(item.thumbnail_url),
    published_at: parseDate(item.published_at ?? ""),
    kind: item.kind,
  };
}

/** `conformItem`, with the details cleaned and bounded too. */
export function conformEntry({ item, details }: Entry): Entry {
  if (!details) return { item: conformItem(item), details };
  const enclosures = details.enclosures.flatMap((file) => {
    const url = webUrl(file.url);
    return url ? { ...file, url } : [];
  });
  const text = details.text && cleanText(details.text);
  return { item: conformItem(item), details: boundDetails({ ...details, enclosures }, text) };
}

/** A format's draft, whose text is already clean, as a frozen item. */
export function toItem(draft: Draft, sourceId: number, externalId: string, kind = draft.kind): Item {
  return {
    source_id: sourceId,
    external_id: externalId,
    title: cut(draft.title, ITEM_LIMITS.title),
    url: draft.url,
    author: cut(draft.author, ITEM_LIMITS.author),
    summary: cut(draft.summary, ITEM_LIMITS.summary),
    thumbnail_url: draft.thumbnail_url,
    published_at: draft.published_at,
    kind,
  };
}

/** `toItem`, with the details. */
export function toEntry(draft: Draft, sourceId: number, externalId: string, kind = draft.kind): Entry {
  const item = toItem(draft, sourceId, externalId, kind);
  const details = boundDetails(draft, draft.text === item.summary ? null : draft.text);
  const extras = extrasOf(draft, item);
  return extras ? { item, details, extras } : { item, details };
}

function extrasOf({ authors = [], original_url }: Draft, item: Item): Extras | undefined {
  let extras: Extras | undefined;
  if (authors.some((name) => name !== item.author)) {
    extras = { authors: cutToBytes([...new Set(authors)].join("\n"), AUTHORS_BYTES).split("\n") };
  }
  return original_url && original_url !== item.url ? { ...extras, original_url } : extras;
}

/** BCP 47's own spelling, so that `en-us` and `en_US` are one tag. What is no tag stays as it is. */
const languageTag = remembering((written) => {
  try {
    return /^[a-z]{2,3}(?:[-_]|$)/i.test(written) ? new Intl.Locale(written.replaceAll("_", "-")).toString() : written;
  } catch {
    return written;
  }
});

function boundDetails(details: Details, text: string | null): Details | null {
  const categories = distinctLabels(details.categories);
  const enclosures = distinctFiles(details.enclosures);
  const declared = line(details.language, DETAIL_LIMITS.labelLength);
  const language = declared && languageTag(declared);
  const { structured } = details;
  if (!text && !language && !structured && categories.length + enclosures.length === 0) return null;
  return {
    text: text ? cutToBytes(text, DETAIL_LIMITS.textBytes) : null,
    categories,
    enclosures,
    language,
    structured,
  };
}

function distinctLabels(all: string[]): string[] {
  const labels: string[] = [];
  for (const text of all) {
    const label = line(text, DETAIL_LIMITS.labelLength);
    if (label && !labels.includes(label) && labels.push(label) === DETAIL_LIMITS.categories) break;
  }
  return labels;
}

function distinctFiles(all: Enclosure[]): Enclosure[] {
  const files: Enclosure[] = [];
  for (const { url, media_type, bytes } of all) {
    if (files.some((file) => file.url === url)) continue;
    const file = { url, media_type: line(media_type, DETAIL_LIMITS.labelLength), bytes };
    if (files.push(file) === DETAIL_LIMITS.enclosures) break;
  }
  return files;
}
