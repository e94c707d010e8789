import { Parser } from "htmlparser2";
import { looksLikeFeedAddress, siteOf } from "./address.ts";
import { knownFeedOf, possibleProfileFeeds } from "./platforms.ts";

const FEED_TYPE = /^(?:application\/(?:rss\+xml|atom\+xml|rdf\+xml|feed\+json|json|xml)|text\/xml)\b/i;
const USUAL_PATHS = ["feed", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss"];
const MAX_DECLARED = 6;
const MAX_LINKED = 3;

function scan(html: string) {
  const found = { base: [] as string[], declared: [] as string[], canonical: [] as string[], linked: [] as string[] };
  const parser = new Parser({
    onopentag(name, { href, rel = "", type = "" }) {
      if (!href) return;
      const relations = rel.toLowerCase().split(/\s+/);
      if (name === "base") found.base.push(href);
      else if (name === "a" && /feed|rss|atom/i.test(href)) found.linked.push(href);
      else if (relations.includes("canonical")) found.canonical.push(href);
      else if (relations.includes("feed") || (relations.includes("alternate") && FEED_TYPE.test(type.trim()))) {
        // WordPress declares its REST API in the same way as a JSON Feed.
        if (!href.includes("/wp-json/")) found.declared.push(href);
      }
    },
  });
  parser.end(html);
  return found;
}

/** Addresses at which a page's feed may be, the likeliest first. */
export function feedCandidates(pageUrl: string, html: string): string[] {
  const page = new URL(pageUrl);
  const found = scan(html);
  const base = URL.parse(found.base[0] ?? "", pageUrl)?.href ?? pageUrl;
  const absolute = (links: string[]) =>
    links.flatMap((link) => {
      const url = URL.parse(
        link
          .trim()
          .replace(/^feed:(?=https?:)/i, "")
          .replace(/^feed:/i, "http:"),
        base,
      );
      return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? [url.href] : [];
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
  return [...new Set(candidates)].filter((candidate) => candidate !== pageUrl);
}
