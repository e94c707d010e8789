import { type GetOptions, type HttpClient, HttpError, type HttpResponse } from "../../../../infra/http/client.ts";
import { isMasked, MASKED_ADDRESS } from "../../../../schemas/address-secrets.ts";
import { FeedError } from "../../../domain/feed/index.ts";
import {
  AddressError,
  looksLikeFeedAddress,
  parseAddress,
  type SourceAddress,
} from "../../../domain/sources/address.ts";
import { discoverSource, isFeed, type Page } from "../../../domain/sources/discovery.ts";
import { readerTypeOf, waysToRead } from "../../../domain/sources/ways-to-read.ts";
import {
  describeResponse,
  hasDocument,
  loaderFor,
  pageOfResponse,
  secretHeadersOf,
} from "../../../runtime/sources/requests.ts";
import { faultyField, Problem } from "../../problem.ts";
import type { SourceChanges } from "./shapes.ts";

const REQUEST_MS = 5000;
const SEARCH_MS = 20_000;
/** Whatever is larger is no web page, and is left to the fetcher. */
const PAGE_BYTES = 8 * 1024 * 1024;
/** These tell of a mistyped address, and not of a passing fault. */
const NOTHING_THERE = [404, 410];

type Urls = [first: string, other?: string | null];

/** With a reader, a page on a well-known host is meant itself, not its feed. `fill` puts in what it can of masked secrets. */
export function readAddress(
  text: string,
  { reader }: { reader?: unknown } = {},
  fill = (url: string) => url,
): SourceAddress {
  try {
    const address = parseAddress(text, { asGiven: Boolean(reader) });
    if (!isMasked(address.url)) return address;
    const url = fill(address.url);
    if (isMasked(url)) throw new AddressError(MASKED_ADDRESS);
    return { ...address, url, otherScheme: null };
  } catch (error) {
    throw error instanceof AddressError ? faultyField("url", error.message) : error;
  }
}

const refused = (error: HttpError) => new Problem(422, `${error.message}.`);

/** The first of the addresses at which a server answers, or else the first address and its failure. */
export async function firstAnswer(
  http: HttpClient,
  [url, other]: Urls,
  options: GetOptions,
): Promise<[string, HttpResponse | HttpError]> {
  try {
    return [url, await http.get(url, options)];
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    if (error.code === "private_address") throw refused(error);
    const second =
      other && (error.code === "connection" || error.code === "tls") && (await firstAnswer(http, [other], options));
    return second && !(second[1] instanceof HttpError) ? second : [url, error];
  }
}

/** The addresses to try for a pasted one, and how to ask. */
export function requestsFor(http: HttpClient, address: SourceAddress, changes: SourceChanges) {
  const refusal = http.refusalOf(address.url);
  if (refusal) throw refused(refusal);
  const secretHeaders = secretHeadersOf({
    basicAuth: changes.basic_auth ?? address.basicAuth,
    headers: changes.headers,
  });
  // Secrets are not sent in the clear on a guess.
  const other = Object.keys(secretHeaders).length > 0 && address.url.startsWith("https:") ? null : address.otherScheme;
  const urls: Urls = [address.url, other];
  return {
    urls,
    options: { secretHeaders, timeoutMs: REQUEST_MS, maxBytes: PAGE_BYTES, signal: AbortSignal.timeout(SEARCH_MS) },
  };
}

/**
 * The feed behind an address. One that cannot be checked now is taken as it is: the fetcher will say what is wrong
 * with it, and will look for a feed if it turns out to be a page.
 */
export async function locateFeed(http: HttpClient, address: SourceAddress, changes: SourceChanges): Promise<string> {
  const { urls, options } = requestsFor(http, address, changes);
  const isExact = (url: string) => changes.reader || (!changes.discover && looksLikeFeedAddress(url));
  const isChecked = changes.discover ?? (Boolean(urls[1]) || !isExact(address.url));
  if (!isChecked) return address.url;

  const [url, response] = await firstAnswer(http, urls, options);
  if (response instanceof HttpError) return url;
  if (NOTHING_THERE.includes(response.status)) {
    throw new Problem(422, `${describeResponse(response)}. To add it all the same, turn discovery off.`);
  }
  if (!hasDocument(response) || isExact(url)) return url;
  try {
    const page = pageOfResponse(response);
    if (isFeed(page)) return url;
    const found = await discoverSource(page, loaderFor(http, url, options));
    if (found.url) return found.url;
    throw new Problem(422, whyNoFeed(url, page, found.fault), { can_preview: true });
  } catch (error) {
    if (error instanceof HttpError) return url;
    throw error;
  }
}

function whyNoFeed(url: string, page: Page, fault: string | undefined): string {
  if (fault) return `${fault}. To add the page and wait for its feed, turn discovery off.`;
  const type = readerTypeOf(page);
  try {
    waysToRead(page, { type }, null);
    return `${url} is not a feed and leads to none, but it has a list that a reader of type "${type}" can follow.`;
  } catch (error) {
    if (!(error instanceof FeedError)) throw error;
    return `${url} is not a feed and leads to none. ${error.message} To add it all the same, turn discovery off.`;
  }
}
