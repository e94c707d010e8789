import { DETAIL_LIMITS } from "./limits.ts";

/** An http(s) address as the WHATWG parser writes it, or null. */
export function webUrl(reference: string | null | undefined, base: string | null = null): string | null {
  if (!reference || reference.length > DETAIL_LIMITS.urlLength) return null;
  // Most addresses are absolute, and parsing the base for them would double the work.
  const url = URL.parse(reference, base === null || isAbsolute(reference) ? undefined : base)?.href;
  return url && isAbsolute(url) && url.length <= DETAIL_LIMITS.urlLength ? url : null;
}

export function isAbsolute(reference: string): boolean {
  return /^https?:\/\//i.test(reference);
}
