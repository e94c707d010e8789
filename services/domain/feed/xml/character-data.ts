import type { ByteString } from "../byte-view.ts";
import { plainTextOfBytes, type TextType } from "../text/plain-text.ts";
import { referenceAt } from "../text/references.ts";
import { decodedSize, scratchSpace } from "../text/scratch.ts";

export const CDATA_START = "<![CDATA[";
export const CDATA_END = "]]>";

const CDATA_SECTION = /<!\[CDATA\[(.*?)(?:\]\]>|$)/gs;
const AMPERSAND = 0x26;
const NEEDS_DECODING = /[^ -%'-;=-~]/;
const NEEDS_CLEANING = /[^ -%'-;=-~]| {2}/;

const inputSpace = scratchSpace();
const outputSpace = scratchSpace();

/** The value of an attribute, or of an element that holds an id, an address or a date. */
export function decodeValue(raw: ByteString): string {
  if (!NEEDS_DECODING.test(raw)) return raw.trim();
  const out = outputSpace(decodedSize(raw.length));
  return out.toString("utf8", 0, unescapeInto(out, raw)).trim();
}

/** The content of an element as one clean line. In `xhtml` the markup is the XML itself, and is escaped only once. */
export function decodeText(raw: ByteString, type: TextType | "xhtml"): string {
  if (!NEEDS_CLEANING.test(raw)) return raw.trim();
  // Content that is one CDATA section is HTML that was labelled wrongly.
  if (type === "xhtml" && !raw.trimStart().startsWith(CDATA_START)) {
    const markup = raw.replace(CDATA_SECTION, (_, text) => escapeText(text));
    const source = inputSpace(markup.length);
    return plainTextOfBytes(source, source.write(markup, "latin1"), "html");
  }
  const out = outputSpace(decodedSize(raw.length));
  return plainTextOfBytes(out, unescapeInto(out, raw), type === "xhtml" ? "html" : type);
}

const escapeText = (text: ByteString) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** Joins CDATA sections and the decoded text around them, without comments. Returns the length written. */
function unescapeInto(out: Buffer, raw: ByteString): number {
  let length = 0;
  let from = 0;
  for (let at = raw.indexOf("<"); at >= 0; at = raw.indexOf("<", Math.max(from, at + 1))) {
    if (raw.charCodeAt(at + 1) !== 0x21) continue;
    const isCdata = raw.startsWith(CDATA_START, at);
    if (!isCdata && !raw.startsWith("<!--", at)) continue;
    length = decodeReferences(out, length, raw.slice(from, at));
    const close = raw.indexOf(isCdata ? CDATA_END : "-->", at + 4);
    const end = close < 0 ? raw.length : close;
    if (isCdata) length += out.write(raw.slice(at + CDATA_START.length, end), length, "latin1");
    from = end + 3;
  }
  return unwrap(out, decodeReferences(out, length, raw.slice(from)));
}

/** Some publishers put a CDATA section around their text and then escape the whole. Returns the length without it. */
function unwrap(out: Buffer, length: number): number {
  let start = 0;
  while (start < length && (out[start] as number) <= 0x20) start++;
  const inside = start + CDATA_START.length;
  if (inside > length || out[start + 2] !== 0x5b || out.toString("latin1", start, inside) !== CDATA_START)
    return length;
  const close = out.subarray(0, length).lastIndexOf(CDATA_END);
  const isWrapped = close >= inside && out.toString("latin1", close, length).trimEnd() === CDATA_END;
  return isWrapped ? out.copy(out, 0, inside, close) : length;
}

function decodeReferences(out: Buffer, offset: number, raw: ByteString): number {
  if (raw === "") return offset;
  if (!raw.includes("&")) return offset + out.write(raw, offset, "latin1");
  const source = inputSpace(raw.length);
  const end = source.write(raw, "latin1");
  let length = offset;
  for (let i = 0; i < end; ) {
    const byte = source[i] as number;
    const reference = byte === AMPERSAND ? referenceAt(source, i, end) : null;
    if (reference === null) {
      out[length++] = byte;
      i++;
    } else {
      const { bytes } = reference;
      for (let k = 0; k < bytes.length; k++) out[length++] = bytes[k] as number;
      i += reference.length;
    }
  }
  return length;
}
