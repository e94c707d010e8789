import { hash } from "node:crypto";
import { unescape as decodePercents } from "node:querystring";
import { getDomain, parse as parseHost } from "tldts";
import { withPlainEscapes } from "../links/escapes.ts";
import { knownFeedOf } from "./platforms.ts";

const MAX_ADDRESS_LENGTH = 2048;

export interface BasicAuth {
  username: string;
  password: string;
}

export interface SourceAddress {
  /** Absolute, with no credentials and no fragment. */
  url: string;
  /** The same address over the other scheme, when the text named neither http nor https. */
  otherScheme: string | null;
  /** What stood before the `@`. It is a secret, so it is never stored in the address. */
  basicAuth: BasicAuth | null;
}

/** Text that is no web address. The message says why. */
export class AddressError extends Error {
  override readonly name = "AddressError";
}

const FEED_SCHEME = /^(?:feed|itpc|pcast|podcast|rss):(?:\/\/)?/i;
const WEB_SCHEME = /^https?:\/+/i;
const OTHER_SCHEME = /^([a-z][a-z\d+-]*):(?!\d+(?:[/?#]|$))(?:\/|[^@/]*$)|^(mailto):/i;
// The URL parser would read these as an IPv4 address and as a user at a host.
const NUMBER_OR_EMAIL = /^[\d.]{0,6}$|^\d+$|^[^/:@]+@[^/]*$/;
// The URL parser also takes commas, quotes and the like, as in a row of a spreadsheet.
const HOST = /^(?:[\w.-]+|\[.*\])$/;
const IP_OR_LOCAL = /^(?:[\d.]+|\[.*\]|localhost)$/;

function expandShorthand(text: string): string {
  const fediverse = /^@([\w.-]+)@([^\s@/]+)$/.exec(text);
  if (fediverse) return `${fediverse[2]}/@${fediverse[1]}`;
  if (/^\/?(?:r|u)\/[\w+-]+\/?$/.test(text)) return `https://www.reddit.com/${text.replace(/^\//, "")}`;
  if (/^@[\w-]+\.bsky\.social$/.test(text)) return `https://bsky.app/profile/${text.slice(1)}`;
  if (/^@[\p{L}\p{N}_.-]+$/u.test(text)) return `https://www.youtube.com/${text}`;
  return text;
}

/** An address may have spaces, and its query may hold other addresses. */
function holdsSeveral(text: string): boolean {
  const [beforeQuery = ""] = text.split("?", 1);
  if (/\S\s+[<"']?(?:https?|feed):\/\//i.test(text) || /[,;|]https?:\/\//i.test(beforeQuery)) return true;
  const namesSite = (word: string) => /^[\w-]+(?:\.[\w-]+)+(?:\/|,?$)/.test(word) && parseHost(word).isIcann;
  return beforeQuery.split(/\s+/).slice(1).some(namesSite);
}

/** Makes an address of what a person pastes, without the network. */
export function parseAddress(input: string, { asGiven = false } = {}): SourceAddress {
  if (input.length > MAX_ADDRESS_LENGTH)
    throw new AddressError(`An address has at most ${MAX_ADDRESS_LENGTH} characters`);
  if (holdsSeveral(input.trim()))
    throw new AddressError("This is more than one address. Add one at a time, or import a file that lists them");
  const pasted = input
    .replace(/[\p{Cc}\u200b\ufeff]/gu, "")
    .trim()
    .replace(/^[<"'](.*)[>"']$/, "$1");
  const text = expandShorthand(pasted.replace(FEED_SCHEME, ""));
  const hasScheme = WEB_SCHEME.test(text);
  const other = hasScheme ? null : OTHER_SCHEME.exec(text);
  if (other) throw new AddressError(`Only http and https addresses can be fetched, not ${other[1] ?? other[2]}:`);

  const url = URL.parse(hasScheme ? text : `http://${text.replace(/^\/\//, "")}`);
  const isLocal = url !== null && (IP_OR_LOCAL.test(url.hostname) || url.port !== "");
  const namesHost =
    hasScheme || (/^(?:\/\/)?(?:[^\s/.\\]|$)[^\s/]*(?:\/|$)/.test(text) && (isLocal || url?.hostname.includes(".")));
  if (!url || !namesHost || !HOST.test(url.hostname) || (!hasScheme && NUMBER_OR_EMAIL.test(text))) {
    throw new AddressError("This is not a web address, such as https://example.com/feed.xml");
  }

  const basicAuth =
    url.username || url.password
      ? { username: decodePercents(url.username), password: decodePercents(url.password) }
      : null;
  url.username = url.password = url.hash = "";
  if (url.href.length > MAX_ADDRESS_LENGTH)
    throw new AddressError(`An address has at most ${MAX_ADDRESS_LENGTH} characters`);
  const known = asGiven ? null : knownFeedOf(url);
  if (known || hasScheme) return { url: known ?? url.href, otherScheme: null, basicAuth };

  const plain = url.href;
  url.protocol = "https:";
  // feed:// stands for http, and addresses with a number for a host or a port rarely have a certificate.
  return isLocal || FEED_SCHEME.test(pasted)
    ? { url: plain, otherScheme: url.href, basicAuth }
    : { url: url.href, otherScheme: plain, basicAuth };
}

/** The @ of a profile's address is written both ways. */
const normalizeEscapes = (text: string) => withPlainEscapes(text, /[\w.~@-]/);

/**
 * A hash that is equal for spellings of one address: the scheme, the host's case, a final slash or dot, needless escapes, the order
 * of query parameters and campaign parameters do not count.
 */
export function addressKey(address: string): string {
  const url = new URL(address);
  const name = (parameter: string) => parameter.split("=", 1)[0] ?? "";
  const query = normalizeEscapes(url.search.slice(1))
    .split("&")
    .filter((parameter) => parameter !== "" && !/^(?:utm_\w+|fbclid|gclid)=/.test(parameter))
    .sort((a, b) => (name(a) < name(b) ? -1 : Number(name(a) > name(b))))
    .join("&");
  const host = url.hostname.replace(/\.$/, "") + (url.port && `:${url.port}`);
  const spelling = host + normalizeEscapes(url.pathname).replace(/\/$/, "") + (query && `?${query}`);
  return hash("sha256", spelling, "base64url").slice(0, 22);
}

/** The registered domain, whose subdomains share servers and quotas. Each name under `blogspot.com` and its like is one. */
export function siteOf(address: string): string {
  const url = new URL(address);
  return getDomain(url.hostname, { allowPrivateDomains: true }) ?? url.host;
}

const FEED_LIKE = /\.(?:xml|rss2?|atom|rdf|json)$|\/(?:feeds?|rss2?|atom)(?:\/|$)/i;

/** Whether the address names a feed so plainly that it need not be fetched to find out. */
export const looksLikeFeedAddress = (address: string): boolean => FEED_LIKE.test(new URL(address).pathname);
