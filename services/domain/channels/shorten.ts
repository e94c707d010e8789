const utf16Length = (text: string) => text.length;

/**
 * Shortens text, with an ellipsis, until `size` of it is within `limit`.
 * `size` is the service's own measure, so text is cut before it is escaped and never inside an escape.
 */
export function shorten(text: string, limit: number, size: (text: string) => number = utf16Length): string {
  if (size(text) <= limit) return text;
  const characters = [...text];
  const head = (count: number) => `${characters.slice(0, count).join("").trimEnd()}…`;
  let fits = 0;
  let overflows = characters.length;
  while (overflows - fits > 1) {
    const middle = (fits + overflows) >> 1;
    if (size(head(middle)) <= limit) fits = middle;
    else overflows = middle;
  }
  return head(fits);
}

/** For services that count a field's length with its escapes. */
export function shortenEscaped(text: string, limit: number, escaper: (text: string) => string): string {
  return escaper(shorten(text, limit, (part) => escaper(part).length));
}

/** Joins the parts that are present. */
export function joinPresent(parts: (string | null)[], separator: string): string {
  return parts.filter(Boolean).join(separator);
}
