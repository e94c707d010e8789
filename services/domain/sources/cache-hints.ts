type Headers = Record<string, string | undefined>;

/** HTTP has only whole seconds, but some servers write a fraction. */
const wholeSeconds = (text: string | undefined) =>
  text && /^\s*\d+(?:\.\d+)?\s*$/.test(text) ? Math.ceil(Number(text)) : null;

/** HTTP dates are in GMT, also in the old form that does not say so. */
const httpDate = (text: string | undefined) =>
  text && /[a-z]{3}/i.test(text) ? Date.parse(/GMT|UTC|[+-]\d{4}$/.test(text) ? text : `${text} GMT`) : Number.NaN;

/** Counted on the server's own clock where it gives one, so that skew does not matter. */
function secondsUntil(date: string | undefined, headers: Headers, now: number): number | null {
  const seconds = (httpDate(date) - (httpDate(headers.date) || now)) / 1000;
  return Number.isNaN(seconds) ? null : Math.max(0, seconds);
}

export function retryAfterSeconds(headers: Headers, now: number): number | null {
  const value = headers["retry-after"];
  return value === undefined ? null : (wholeSeconds(value) ?? secondsUntil(value, headers, now));
}

/** How long the answer stays fresh (RFC 9111 §4.2). */
export function freshnessSeconds(headers: Headers, now: number): number {
  const control = headers["cache-control"] ?? "";
  if (/\bno-(?:cache|store)\b/i.test(control)) return 0;
  const maxAge = /(?:^|[\s,;])max-age\s*=\s*"?(\d+)/i.exec(control)?.[1];
  if (maxAge) return Math.max(0, Number(maxAge) - (wholeSeconds(headers.age) ?? 0));
  return headers.expires ? (secondsUntil(headers.expires, headers, now) ?? 0) : 0;
}
