import type { Page } from "../html/page.ts";
import { looksLikeFeedAddress, siteOf } from "./address.ts";
import { knownFeedOf, possibleProfileFeeds } from "./platforms.ts";

const FEED_TYPE = /^(?:application\/(?:rss\+xml|atom\+xml|rdf\+xml|feed\+json|json|xml)|text\/xml)(?![\w+])/i;
const USUAL_PATHS = ["feed", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss"];
const MAX_DECLARED = 6;
const MAX_LINKED = 3;

export interface Candidate {
  url: string;
  /** The page says that this is its feed. */
  isDeclared: boolean;
}

function scan(page: Page) {
  const found = { declared: [] as string[], named: [] as string[], canonical: [] as string[], linked: [] as string[] };
  for (const element of [...page.all("link"), ...page.all("a")]) {
    const href = element.attribute("href");
    if (!href) continue;
    const relations = element.rawAttribute("rel").toLowerCase().split(/\s+/);
    const type = relations.includes("alternate") ? element.rawAttribute("type").trim() : "";
    if (element.name === "a" && /feed|rss|atom/i.test(href)) found.linked.push(href);
    else if (relations.includes("canonical")) found.canonical.push(href);
    // WordPress declares its REST API in the same way as a JSON Feed.
    else if ((relations.includes("feed") || FEED_TYPE.test(type)) && !href.includes("/wp-json/")) {
      found.declared.push(href);
      if (/rss|atom|feed/i.test(type) && !/comments/i.test(href)) found.named.push(href);
    }
  }
  return found;
}

/** Addresses at which a page's feed may be, the likeliest first. */
export function feedCandidates(pageUrl: string, html: Page): Candidate[] {
  const page = new URL(pageUrl);
  const found = scan(html);
  const absolute = (links: string[]) =>
    links.flatMap((link) => {
      const url = html.resolve(
        link
          .trim()
          .replace(/^feed:(?=https?:)/i, "")
          .replace(/^feed:/i, "http:"),
      );
      return url && !/^https?:\/\/[^/]*@/.test(url) ? [url] : [];
    });
  const isComments = (link: string) => Number(/comments/i.test(link));
  const directory = /\.\w+$/.test(page.pathname) ? page.href : page.origin + page.pathname.replace(/\/?$/, "/");

  const candidates = [
    // A YouTube handle's page gives its channel only in the canonical link.
    ...absolute(found.canonical.slice(0, 1)).flatMap((link) => knownFeedOf(new URL(link)) ?? []),
    // PeerTube declares the whole server's feed on every page, so a profile's own feed goes first.
    ...possibleProfileFeeds(page),
    ...absolute(found.declared)
      .sort((a, b) => isComments(a) - isComments(b))
      .slice(0, MAX_DECLARED),
    ...absolute(found.linked)
      .filter((link) => looksLikeFeedAddress(link) && siteOf(link) === siteOf(pageUrl))
      .slice(0, MAX_LINKED),
    ...USUAL_PATHS.map((path) => new URL(path, directory).href),
  ];
  const named = new Set(absolute(found.named));
  return [...new Set(candidates)].filter((url) => url !== pageUrl).map((url) => ({ url, isDeclared: named.has(url) }));
}
