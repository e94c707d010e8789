import { ITEM_LIMITS } from "../../../../schemas/item.ts";
import { isRecord } from "../../json.ts";
import { authorship, nameOrHandle } from "../author.ts";
import type { ByteString } from "../byte-view.ts";
import { parseFeedDate } from "../dates.ts";
import { enclosure, isImage } from "../enclosures.ts";
import type { Draft, Inherited, Span, SplitFeed, Utf8Document } from "../format.ts";
import { entryKind, feedKind } from "../kind.ts";
import { cleanId, cut } from "../text/clean.ts";
import { plainText, type TextType } from "../text/plain-text.ts";
import { isAbsolute, webUrl } from "../urls.ts";
import { type JsonObject, type JsonSplit, objectsOf, parseObject, quoteNumbers } from "./split.ts";

export function mentionsJsonFeed(start: ByteString): boolean {
  return /"version"\s*:\s*"https?:[\\/]+(?:www\.)?jsonfeed\.org/.test(start);
}

export function isJsonFeed({ head }: JsonSplit): boolean {
  if (stringOf(head.version).includes("jsonfeed.org")) return true;
  return Array.isArray(head.items) && ("feed_url" in head || "home_page_url" in head);
}

/** JSON Feed 1 and 1.1. */
export function readJsonFeed({ view, url }: Utf8Document, { head, items, cutOff }: JsonSplit): SplitFeed {
  const site = webUrl(stringOf(head.home_page_url), url);
  const self = webUrl(stringOf(head.feed_url), url);
  const hub = objectsOf(head.hubs).find(({ type }) => /websub|pubsubhubbub/i.test(stringOf(type)));
  const inherited: Inherited = {
    base: url ?? self ?? site,
    authors: peopleOf(head),
    language: stringOf(head.language) || null,
    kind: feedKind(null, site ?? self),
  };
  const content = (index: number) => view.bytes.subarray((items[index] as Span).start, (items[index] as Span).end);
  return {
    info: {
      format: "json",
      title: cut(textOf(head.title, "unsure"), ITEM_LIMITS.title),
      site_url: site,
      self_url: self,
      hub_url: webUrl(stringOf(hub?.url), url),
      ttl_minutes: null,
      complete: false,
    },
    cutOff,
    context: inherited,
    tombstones: [],
    olderPage: () => webUrl(stringOf(head.next_url), url),
    count: items.length,
    content,
    read: (index) => readItem(content(index).toString(), inherited),
  };
}

function readItem(json: string, feed: Inherited): Draft {
  const item = parseObject(json);
  const address = (value: unknown) => webUrl(stringOf(value), feed.base);
  const id = cleanId(stringOf(typeof item.id === "number" ? parseObject(quoteNumbers(json)).id : item.id)) || null;
  const url = address(item.url) ?? address(item.external_url) ?? (id && isAbsolute(id) ? webUrl(id) : null);
  const title = textOf(item.title, "unsure");
  const bodies = [
    textOf(item.summary, "unsure"),
    textOf(item.content_html, "html"),
    textOf(item.content_text, "plain"),
  ];
  const enclosures = objectsOf(item.attachments).flatMap(
    (file) => enclosure(address(file.url), stringOf(file.mime_type), stringOf(file.size_in_bytes)) ?? [],
  );
  const published = parseFeedDate(stringOf(item.date_published));
  const updated = parseFeedDate(stringOf(item.date_modified));
  return {
    id,
    title,
    url,
    ...authorship(peopleOf(item), feed.authors),
    summary: bodies.find(Boolean) ?? null,
    thumbnail_url: address(item.image) ?? enclosures.find((file) => isImage(file))?.url ?? address(item.banner_image),
    published_at: published ?? updated,
    updated_at: updated,
    isDatedByUpdate: published === null,
    kind: entryKind({ id, url, title }, feed.kind, false),
    text: bodies.reduce((longest, body) => ((body?.length ?? 0) > (longest?.length ?? 0) ? body : longest)),
    categories: Array.isArray(item.tags) ? item.tags.map(stringOf) : [],
    enclosures,
    language: stringOf(item.language) || feed.language,
    structured: null,
  };
}

function peopleOf({ authors, author }: JsonObject): string[] {
  const people = [authors, author].flat();
  return people.flatMap((person) => nameOrHandle(textOf(isRecord(person) ? person.name : person, "unsure")) ?? []);
}

const stringOf = (value: unknown) => (typeof value === "string" || typeof value === "number" ? `${value}`.trim() : "");
const textOf = (value: unknown, type: TextType) => plainText(stringOf(value), type) || null;
