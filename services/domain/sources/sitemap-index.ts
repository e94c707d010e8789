import { parseFeedDate } from "../feed/dates.ts";
import { FeedError } from "../feed/feed-error.ts";
import { elementsNamed, parseElement, rawAt } from "../feed/sitemap/elements.ts";
import { webUrl } from "../feed/urls.ts";
import { decodeValue } from "../feed/xml/character-data.ts";

export interface ListedPart {
  url: string;
  modified: string | null;
}

/** What is remembered of one part. */
export interface PartMemory {
  /** The date that the index gave it when it was last dealt with. */
  modified: string | null;
  /** For a part that was there before and has never been read: the time up to which its entries are old. */
  passedOver?: string;
  hash?: string;
  etag?: string;
  last_modified?: string;
}

/** By address. */
export type IndexMemory = Record<string, PartMemory>;

export const PARTS_PER_POLL = 10;
const MOST_NEW = 3;
/** As the protocol has it. */
const MOST_PARTS = 50_000;
/** An index may give only the day, or be cached for longer than its parts. */
const RECENT_MS = 2 * 86_400_000;
const NOT_ARTICLES = /(?<![a-z])(?:tags?|categor(?:y|ies)|authors?|users|taxonom(?:y|ies)|topics?|sections?)(?![a-z])/i;
const NEWS = /news|latest|recent|today/i;

export function partsOfIndex(bytes: Buffer, base: string): ListedPart[] {
  const parts = new Map<string, ListedPart>();
  for (const element of elementsNamed(bytes.toString("latin1"), "sitemap")) {
    const entry = parseElement(element, "sitemap");
    const url = webUrl(decodeValue(rawAt(entry, "loc")), base);
    if (url) parts.set(url, { url, modified: parseFeedDate(decodeValue(rawAt(entry, "lastmod"))) });
    if (parts.size > MOST_PARTS) throw new FeedError("too_large", `The index lists more than ${MOST_PARTS} sitemaps.`);
  }
  return [...parts.values()];
}

const fileOf = (url: string) => url.slice(url.lastIndexOf("/", url.search(/\?|$/)));
const padded = (url: string) => url.replace(/\d+/g, (digits) => digits.padStart(8, "0"));
const descending = (a: string, b: string) => Number(a < b) - Number(a > b);

/** Parts that list articles, those likeliest to have new ones first. */
export function newestFirst(listed: ListedPart[]): ListedPart[] {
  const articles = listed.filter(({ url }) => !NOT_ARTICLES.test(fileOf(url)));
  const keyed = (articles.length > 0 ? articles : listed).map((part, index, all) => {
    const named = /(?<!\d)20\d\d(?:\D{0,8}\d\d?){0,2}(?!\d)/.exec(part.url.replace(/^.*?\/\/[^/]*/, ""))?.[0] ?? "";
    const isNews = NEWS.test(fileOf(part.url)) && !/\d/.test(fileOf(part.url));
    // Numbered parts grow at either end, depending on the site.
    const fromEnd = Math.min(index, all.length - 1 - index);
    return { part, fromEnd, key: `${Number(isNews)}${part.modified?.slice(0, 10) ?? "0000-00-00"}${padded(named)}` };
  });
  return keyed.sort((a, b) => descending(a.key, b.key) || a.fromEnd - b.fromEnd).map(({ part }) => part);
}

/**
 * What is known of the parts that an index lists now. One that is left out is new. At the first poll none is, nor when
 * most are renamed at once.
 */
export function recallParts(
  listed: ListedPart[],
  memory: IndexMemory | null,
  answeredAt: number | null,
  now: number,
): IndexMemory {
  const unknown = listed.filter(({ url }) => !memory?.[url]);
  const areOld = !memory || unknown.length > Math.max(MOST_NEW, listed.length / 2);
  const lastSeen = `${new Date(answeredAt ?? now).toISOString().slice(0, 19)}Z`;
  const recalled = listed.flatMap(({ url, modified }) => {
    const passedOver = modified && modified < lastSeen ? modified : lastSeen;
    // After a renaming it has still to be read, which a date that differs sees to.
    const known = memory?.[url] ?? (areOld && { modified: memory ? null : modified, passedOver });
    return known ? [[url, known]] : [];
  });
  return Object.fromEntries(recalled);
}

/**
 * The parts to ask for, the most pressing first: new ones, those whose date has moved, and the newest few if their dates
 * cannot be relied on.
 */
export function partsToRead(ranked: ListedPart[], memory: IndexMemory, now: number): ListedPart[] {
  const isUnsure = ({ modified }: ListedPart) => modified === null || Date.parse(modified) > now - RECENT_MS;
  return [
    ...new Set([
      ...ranked.filter(({ url }) => !memory[url]),
      ...ranked.filter(({ url, modified }) => memory[url] && memory[url].modified !== modified),
      ...ranked.slice(0, PARTS_PER_POLL).filter(isUnsure),
    ]),
  ];
}

/** The sitemaps that a robots.txt names, with those for news first. */
export function sitemapsInRobots(text: string, base: string): string[] {
  const named = [...text.matchAll(/^[ \t\ufeff]*sitemap[ \t]*:[ \t]*(\S+)/gim)].flatMap(
    ([, url]) => webUrl(url, base) ?? [],
  );
  const rank = (url: string) => Number(NOT_ARTICLES.test(fileOf(url))) - Number(NEWS.test(new URL(url).pathname));
  return [...new Set(named)].sort((a, b) => rank(a) - rank(b));
}
