import { hash } from "node:crypto";

/** Parameters that say how a reader got to a page, and never which page it is. */
const TRACKING_FAMILIES =
  /^(utm_|mtm_|itm_|hsa_|oly_|wt[._]|_hs|(at|ns|pk)_(campaign|m?channel|medium|source|content|kwd|keyword|link|custom|format|ptr|bbc|fee))/;
const TRACKING = new Set(
  `fbclid gclid gclsrc gad_source dclid gbraid wbraid msclkid yclid twclid ttclid igshid igsh srsltid li_fat_id
   mc_cid mc_eid mkt_tok vero_id vero_conv _ga _gl s_cid xtor ncid ocid cmpid icid smid smtyp sr_share maca traffic_source
   ref ref_src ref_url referrer guccounter guce_referrer guce_referrer_sig __twitter_impression`.split(/\s+/),
);

/** Names that other sites use for content, known by their values. Medium's `source` differs in each of its feeds. */
const FROM_A_FEED =
  /^((source|src|from|origin|via|partner|emc|mod|cmp|cid|_location)=(rss|atom|feed)(?![a-z])|rss(=(1|yes|true))?$|feature=(youtu|share))/;

function isTracking(parameter: string): boolean {
  // Feeds that escape a link twice leave "amp;" before each parameter but the first.
  const bare = parameter.toLowerCase().replace(/^amp;/, "");
  return TRACKING.has(bare.split("=", 1).join("")) || TRACKING_FAMILIES.test(bare) || FROM_A_FEED.test(bare);
}

/** RFC 3986, section 6.2.2: an escape has no case, and an escaped unreserved character is that character. */
function normalizeEscape(escaped: string): string {
  const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  return /[\w.~-]/.test(character) ? character : escaped.toUpperCase();
}

/** One spelling for all the addresses of an article; null for what is no web address. */
export function canonicalLink(link: string | null): string | null {
  if (link === null || !URL.canParse(link)) return null;
  const url = new URL(link);
  if (url.protocol !== "http:" && url.protocol !== "https:") return null;
  const path = url.pathname.replace(/%[0-9a-f]{2}/gi, normalizeEscape);
  let end = path.length;
  while (path[end - 1] === "/") end--;
  // Parameters are not decoded: those in an old encoding would all become U+FFFD, and so equal.
  const query = url.search
    .slice(1)
    .replace(/%[0-9a-f]{2}/gi, normalizeEscape)
    .replaceAll("+", "%20")
    .split("&")
    .filter((parameter) => parameter !== "" && !isTracking(parameter))
    .sort()
    .join("&");
  return url.host.replace(/^www\./, "") + path.slice(0, end) + (query && `?${query}`);
}

/** The longest run of a canonical link's path or query that is in each of its spellings that has no escape. */
export function searchablePartOf(canonical: string): string {
  const runs = canonical.replace(/^[^/?]*/, "").split(/[?&]|%20/);
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest));
}

export const linkKeyOf = (tenantId: string, canonical: string): string =>
  hash("sha256", `${tenantId} ${canonical}`, "base64url").slice(0, 22);
