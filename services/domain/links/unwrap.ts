import type { Entry } from "../../../schemas/item.ts";
import { rulesForHost } from "./site-rules.ts";

const MOST_WRAPPERS = 4;
const MAY_BE_WRAPPED = /=https?(?::|%3a)|\/amp\/|ampproject|news\.google\./i;
/** Other pages take an address too, such as a viewer's or a sign-in's, and are pages of their own. */
const FORWARDING_PATH = /\/(?:url|redir\w*|out\w*|away|go|goto|link|\w*click\w*|track\w*|r|l)(?:\.\w+|\/)?$/i;
const FORWARDING_PARAMETERS = ["url", "u", "q", "to", "target", "dest", "link"];
const AMP_CACHE = /^(?:[^/]+\.cdn\.ampproject\.org\/[cv]|www\.(?:google\.[a-z.]+|bing\.com)\/amp)\/(?:s\/)?(.+\..+)/;
/** Google News's older links hold the address in Base64, after its length. Its newer ones hold only a token. */
const GOOGLE_NEWS = /^news\.google\.com\/(?:.*\/)?articles\/([\w-]+)/;

function inner(link: string): string | undefined {
  const url = MAY_BE_WRAPPED.test(link) && URL.parse(link);
  if (!url) return undefined;
  const bare = url.host + url.pathname + url.search;
  const cached = AMP_CACHE.exec(bare)?.[1];
  const encoded = GOOGLE_NEWS.exec(bare)?.[1];
  const names = [
    ...rulesForHost(url.host).forwarding,
    ...(FORWARDING_PATH.test(url.pathname) ? FORWARDING_PARAMETERS : []),
  ];
  const candidates = [
    cached && `https://${cached}`,
    encoded && /https?:\/\/[!-~]+/.exec(Buffer.from(encoded, "base64url").toString("latin1"))?.[0],
    ...names.map((name) => url.searchParams.get(name)),
  ];
  const found = candidates.find((candidate) => /^https?:\/\//i.test(candidate ?? ""));
  return URL.parse(found ?? "")?.href;
}

/** The address to which a search engine's, a tracker's or a cache's link leads, or else the link. */
export function unwrap(link: string): string {
  let address = link;
  for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
    const next = inner(address);
    if (!next) break;
    address = next;
  }
  return address;
}

/** Where an item's article is. */
export function articleUrlOf({ item, extras }: { item: Pick<Entry["item"], "url">; extras?: Entry["extras"] }) {
  const link = extras?.original_url ?? item.url;
  return link && unwrap(link);
}
