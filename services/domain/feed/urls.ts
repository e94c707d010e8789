import { DETAIL_LIMITS } from "./limits.ts";

/** Addresses that the WHATWG parser would write back as they are: most, so it is seldom needed. */
const ALREADY_NORMAL = /^https?:\/\/(?:(?!xn--)[a-z\d-]+\.)+[a-z]+(?:\/(?!\.|%2[eE])[\w.~%:@!$&()*+,;=?#-]*)+$/;

/** An http(s) address as the WHATWG parser writes it, or null. */
export function webUrl(reference: string | null | undefined, base: string | null = null): string | null {
  if (!reference || reference.length > DETAIL_LIMITS.urlLength) return null;
  if (ALREADY_NORMAL.test(reference)) return reference;
  const url = URL.parse(reference, base ?? undefined)?.href;
  return url && isAbsolute(url) && url.length <= DETAIL_LIMITS.urlLength ? url : null;
}

export function isAbsolute(reference: string): boolean {
  return /^https?:\/\//i.test(reference);
}
