import { type GetOptions, type HttpClient, HttpError, type HttpResponse } from "../../../../infra/http/client.ts";
import {
  AddressError,
  looksLikeFeedAddress,
  parseAddress,
  type SourceAddress,
} from "../../../domain/sources/address.ts";
import { discoverSource, isFeed } from "../../../domain/sources/discovery.ts";
import { hasDocument, loaderFor, pageOfResponse, secretHeadersOf } from "../../../runtime/sources/requests.ts";
import { Problem } from "../../problem.ts";
import type { SourceChanges } from "./shapes.ts";

const REQUEST_MS = 5000;
const SEARCH_MS = 20_000;
/** Whatever is larger is no web page, and is left to the fetcher. */
const PAGE_BYTES = 8 * 1024 * 1024;

export function readAddress(text: string): SourceAddress {
  try {
    return parseAddress(text);
  } catch (error) {
    throw error instanceof AddressError ? new Problem(400, `url: ${error.message}`) : error;
  }
}

const refused = (error: HttpError) => new Problem(422, `${error.message}.`);

/** The first of the addresses at which a server answers. */
async function firstAnswer(
  http: HttpClient,
  urls: string[],
  options: GetOptions,
): Promise<[string, HttpResponse] | []> {
  for (const url of urls) {
    try {
      return [url, await http.get(url, options)];
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      if (error.code === "private_address") throw refused(error);
      if (error.code !== "connection" && error.code !== "tls") break;
    }
  }
  return [];
}

/**
 * The feed behind an address. One that cannot be checked now is taken as it is: the fetcher will say what is wrong
 * with it, and will look for a feed if it turns out to be a page.
 */
export async function locateFeed(http: HttpClient, address: SourceAddress, changes: SourceChanges): Promise<string> {
  const refusal = http.refusalOf(address.url);
  if (refusal) throw refused(refusal);
  const secretHeaders = secretHeadersOf({
    basicAuth: changes.basic_auth ?? address.basicAuth,
    headers: changes.headers,
  });
  // Secrets are not sent in the clear on a guess.
  const other = Object.keys(secretHeaders).length > 0 && address.url.startsWith("https:") ? null : address.otherScheme;
  if (changes.discover === false || (!other && looksLikeFeedAddress(address.url))) return address.url;

  const options = {
    secretHeaders,
    timeoutMs: REQUEST_MS,
    maxBytes: PAGE_BYTES,
    signal: AbortSignal.timeout(SEARCH_MS),
  };
  const [url = address.url, response] = await firstAnswer(http, other ? [address.url, other] : [address.url], options);
  if (!response || !hasDocument(response) || looksLikeFeedAddress(url)) return url;
  try {
    const page = pageOfResponse(response);
    if (isFeed(page)) return url;
    const found = await discoverSource(page, loaderFor(http, url, options));
    if (found.url) return found.url;
    if (found.fault)
      throw new Problem(422, `${found.fault}. To add the page and wait for its feed, turn discovery off.`);
  } catch (error) {
    if (error instanceof HttpError) return url;
    throw error;
  }
  throw new Problem(422, `${url} is not a feed and leads to none. To add it all the same, turn discovery off.`);
}
