import { toUtf8 } from "../feed/encoding.ts";
import { FEED_LIMITS, type FeedDocument, FeedError, looksLikeFeed } from "../feed/index.ts";
import { choicesOf } from "../feed/page-list/lists.ts";
import { withLinks } from "../feed/page-list/page-list.ts";
import { type SitemapRoot, sitemapRootOf } from "../feed/sitemap/elements.ts";
import { PageError } from "../html/limits.ts";
import { obstacleOf } from "../html/obstacle.ts";
import { Page as HtmlPage } from "../html/page.ts";
import { AddressError, parseAddress } from "./address.ts";
import { feedCandidates } from "./page-links.ts";
import { sitemapsInRobots } from "./sitemap-index.ts";

export interface Page extends FeedDocument {
  url: string;
}

/** Gives a document, or why there is none. */
export type Load = (url: string) => Promise<Page | string>;

export interface Discovery {
  url: string | null;
  /** Set if nothing was found and the page declares a feed, which may be back later. */
  fault?: string;
}

/** YouTube's pages state their canonical link after most of a megabyte. */
const SCANNED_BYTES = 3 * 1024 * 1024;
const SITEMAPS_TRIED = 4;
const HOME_PATH = /^\/(?:[a-z]{2}(?:-[a-z]{2})?\/?|index\.\w+)?$/i;

export function sitemapKindOf({ bytes, contentType }: Omit<FeedDocument, "url">): SitemapRoot | null {
  try {
    return sitemapRootOf(
      toUtf8({ bytes: bytes.subarray(0, FEED_LIMITS.leadingBytes), contentType }).toString("latin1"),
    );
  } catch (error) {
    if (error instanceof FeedError) return null;
    throw error;
  }
}

/** Whether a source at this address needs no reader. */
export const isFeed = (page: Page): boolean =>
  looksLikeFeed(page.bytes, page.contentType) || sitemapKindOf(page) !== null;

/** The first address that the page suggests and that turns out to be a feed. */
export async function discoverFeed(page: Page, load: Load): Promise<Discovery> {
  let fault: string | undefined;
  for (const { url: suggested, isDeclared } of candidatesOf(page)) {
    const url = asSourceUrl(suggested);
    const document = url && (await load(url));
    if (!document) continue;
    if (typeof document !== "string" && looksLikeFeed(document.bytes, document.contentType)) return { url };
    const why = typeof document === "string" ? document : "what it answers is no feed";
    if (isDeclared) fault ??= `The page declares a feed at ${url.replace(/\?.*/, "")}, but it cannot be read: ${why}`;
  }
  return { url: null, fault };
}

/** The first sitemap that the site's robots.txt names and that answers. */
export async function discoverSitemap(pageUrl: string, load: Load): Promise<string | null> {
  const robots = await load(new URL("/robots.txt", pageUrl).href);
  const named = typeof robots === "string" ? [] : sitemapsInRobots(Buffer.from(robots.bytes).toString(), robots.url);
  const candidates = named.length > 0 ? named.slice(0, SITEMAPS_TRIED) : [new URL("/sitemap.xml", pageUrl).href];
  for (const url of candidates.flatMap((candidate) => asSourceUrl(candidate) ?? [])) {
    const document = await load(url);
    if (typeof document !== "string" && sitemapKindOf(document)) return url;
  }
  return null;
}

/** Whoever gives a section's page wants its list, not all that the site publishes. */
function standsForSite(page: Page): boolean {
  if (HOME_PATH.test(new URL(page.url).pathname)) return true;
  try {
    const isHtml = /html/i.test(page.contentType ?? "html");
    return isHtml && withLinks(page, (links) => !obstacleOf(links.page) && choicesOf(links, 1).length === 0);
  } catch (error) {
    if (error instanceof FeedError) return false;
    throw error;
  }
}

/** What to poll for a page: its feed, or else its site's sitemap. */
export async function discoverSource(page: Page, load: Load): Promise<Discovery> {
  const found = await discoverFeed(page, load);
  return found.url || found.fault || !standsForSite(page) ? found : { url: await discoverSitemap(page.url, load) };
}

/** An address that a server gave, as a source would store it, or null if no source can have it. */
export function asSourceUrl(address: string): string | null {
  try {
    return parseAddress(address).url;
  } catch (error) {
    if (error instanceof AddressError) return null;
    throw error;
  }
}

function candidatesOf(page: Page) {
  try {
    return feedCandidates(page.url, new HtmlPage({ ...page, bytes: page.bytes.subarray(0, SCANNED_BYTES) }));
  } catch (error) {
    if (error instanceof PageError) return [];
    throw error;
  }
}
