// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these patterns exist to remove control characters
/** A terminal's colour code goes whole, as feeds of build logs have them. */
const CONTROLS = /\x1b\[[\d;]{0,20}m|[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ufeff\ufffe\uffff]/g;
const SPACES = /[\s\x85]{2,}|[^\S ]|\x85/g;
const UNCLEAN = /[\0-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff\ufffe\uffff]| {2}/;
const ID_CONTROLS = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

/** One trimmed line of well-formed text, with single spaces and no control characters. */
export function cleanText(text: string): string {
  const line = UNCLEAN.test(text) ? text.replace(CONTROLS, "").replace(SPACES, " ") : text;
  return line.trim().toWellFormed();
}

/** An id keeps its inner white space, since two ids may differ in nothing else. */
export function cleanId(id: string): string {
  return id.replace(ID_CONTROLS, "").trim().toWellFormed();
}

/** The first `limit` code points. */
export function head(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit);
  if (!/[\ud800-\udbff]/.test(start)) return start;
  return Array.from(text.slice(0, 2 * limit))
    .slice(0, limit)
    .join("");
}

/** Clean text cut to `limit` code points; null for none. */
export function cut(text: string | null, limit: number): string | null {
  return text ? head(text, limit).trimEnd() : null;
}

export function cutToBytes(text: string, limit: number): string {
  if (text.length * 3 <= limit) return text;
  const { read } = new TextEncoder().encodeInto(text, Buffer.allocUnsafe(limit));
  return text.slice(0, read).trimEnd();
}
