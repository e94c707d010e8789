const utf16Length = (text: string) => text.length;

/**
 * Shortens text, with an ellipsis, until `size` of it is within `limit`.
 * `size` is the service's own measure, so text is cut before it is escaped and never inside an escape.
 */
export function shorten(text: string, limit: number, size: (text: string) => number = utf16Length): string {
  if (size(text) <= limit) return text;
  const characters = [...text];
  const head = (count: number) => `${characters.slice(0, count).join("").trimEnd()}…`;
  return head(mostThatFit(characters.length - 1, (count) => size(head(count)) <= limit));
}

/** The highest count up to `most` that fits, or 0. */
export function mostThatFit(most: number, fits: (count: number) => boolean): number {
  if (most <= 0 || fits(most)) return Math.max(most, 0);
  let low = 0;
  let overflows = most;
  while (overflows - low > 1) {
    const middle = (low + overflows) >> 1;
    if (fits(middle)) low = middle;
    else overflows = middle;
  }
  return low;
}

/** For services that count a field's length with its escapes. */
export function shortenEscaped(text: string, limit: number, escaper: (text: string) => string): string {
  return escaper(shorten(text, limit, (part) => escaper(part).length));
}

/** Joins the parts that are present. */
export function joinPresent(parts: (string | null)[], separator: string): string {
  return parts.filter(Boolean).join(separator);
}
