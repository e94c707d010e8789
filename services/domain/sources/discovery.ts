import { toUtf8 } from "../feed/encoding.ts";
import { type FeedDocument, FeedError, looksLikeFeed } from "../feed/index.ts";
import { AddressError, parseAddress } from "./address.ts";
import { feedCandidates } from "./page-links.ts";

export interface Page extends FeedDocument {
  url: string;
}

/** YouTube's pages state their canonical link after most of a megabyte. */
const SCANNED_BYTES = 3 * 1024 * 1024;

export const isFeed = (page: Page): boolean => looksLikeFeed(page.bytes, page.contentType);

/** The first address that the page suggests and that `load` finds to be a feed. `load` gives null for a failure. */
export async function discoverFeed(page: Page, load: (url: string) => Promise<Page | null>): Promise<string | null> {
  for (const candidate of candidatesOf(page)) {
    const document = await load(candidate);
    if (document && isFeed(document)) return candidate;
  }
  return null;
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

function candidatesOf({ url, bytes, contentType }: Page): string[] {
  try {
    const html = toUtf8({ bytes: bytes.subarray(0, SCANNED_BYTES), contentType }).toString();
    return feedCandidates(url, html).flatMap((candidate) => asSourceUrl(candidate) ?? []);
  } catch (error) {
    if (error instanceof FeedError) return [];
    throw error;
  }
}
