import { isAscii, isUtf8, transcode } from "node:buffer";
import { DETAIL_LIMITS } from "../limits.ts";
import { cleanText } from "./clean.ts";
import { escapesMarkup, referenceAt } from "./references.ts";
import { decodedSize, scratchSpace } from "./scratch.ts";
import { SURE_MARKUP, TagSkipper } from "./tag-skipper.ts";

/**
 * How to read a text. `unsure` is for fields that publishers fill with either: references are decoded, and tags are
 * removed only where the text is surely markup, so that "The <dialog> element" survives. `plain` keeps `&lt;`,
 * `&gt;` and `&amp;` as written, but not other references: Blogger leaves `&nbsp;` in text that it declares plain.
 */
export type TextType = "plain" | "html" | "unsure";

const ESCAPE = 0x1b;
const SPACE = 0x20;
const LT = 0x3c;
const AMPERSAND = 0x26;
const [BLANK, VISIBLE, SPECIAL] = [0, 1, 2];

const CLASSES = new Uint8Array(256).fill(VISIBLE).fill(SPECIAL, 0, SPACE);
CLASSES[SPACE] = BLANK;
for (const byte of [LT, AMPERSAND, 0x7f, 0xc2, 0xe1, 0xe2, 0xe3, 0xef]) CLASSES[byte] = SPECIAL;

/** Whether three bytes may start a space or control character beyond ASCII, which only `cleanText` deals with. */
function mayNeedCleaning(first = 0, second = 0, third = 0): boolean {
  if (first === 0xc2) return second <= 0xa0;
  if (first < 0xe1) return false;
  if (second < 0x80 || third < 0x80) return true;
  if (first === 0xe2) return second === 0x81 || (second === 0x80 && (third <= 0x8a || third >= 0xa8));
  if (first === 0xef) return second === 0xbb || second === 0xbf;
  return third === 0x80 && ((first === 0xe1 && second === 0x9a) || (first === 0xe3 && second === 0x80));
}

const inputSpace = scratchSpace();
const outputSpace = scratchSpace();

/** One clean line from a string. */
export function plainText(text: string, type: TextType): string {
  if (type === "plain" && !text.includes("&")) return cleanText(text);
  return stripString(text, type, plainTextOfBytes);
}

function stripString(text: string, type: TextType, read = strip): string {
  const source = inputSpace(Buffer.byteLength(text));
  return read(source, source.write(text), type);
}

/** One clean line from the first `end` bytes of UTF-8. */
export function plainTextOfBytes(source: Buffer, end: number, type: TextType): string {
  const text = strip(source, end, type);
  // Markup that was escaped once too often comes out of the first pass whole.
  const escapedTwice = type === "html" && holdsMarkup(text) && hasNoTagsAround(source.subarray(0, end));
  return escapedTwice ? stripString(text, type) : text;
}

const holdsMarkup = (text: string) => (text.startsWith("<") && SURE_MARKUP.test(text)) || text.includes("<a href=");

/** Escaped markup inside real tags is a code sample. Real tags after it are a footer that the feed's software added. */
const hasNoTagsAround = (source: Buffer) => !source.includes(LT) || source.toString("latin1", 0, 4) === "&lt;";

/** Removes tags, decodes references and collapses white space in one pass, since every byte of every body comes here. */
function strip(source: Buffer, end: number, type: TextType): string {
  const out = outputSpace(decodedSize(end));
  const tags = new TagSkipper(source, end);
  const classes = CLASSES;
  let length = 0;
  let afterVisible = 0;
  let unclean = false;
  let i = 0;
  while (i < end && length < DETAIL_LIMITS.textBytes + 4) {
    let byte = 0;
    for (; i < end; i++) {
      byte = source[i] as number;
      const visible = classes[byte] as number;
      if (visible > 1) break;
      // A space after a space is overwritten. Arithmetic is used because a branch here would miss at every word.
      out[length] = byte;
      length += visible | afterVisible;
      afterVisible = visible;
    }
    if (i === end) break;

    let next = i + 1;
    if (byte === LT) {
      const after = type === "html" || (type === "unsure" && tags.isSurelyMarkup) ? tags.skip(i) : -1;
      if (after >= 0) {
        next = after;
        byte = tags.separates ? SPACE : 0;
      }
    } else if (byte === AMPERSAND) {
      const reference = referenceAt(source, i, end);
      if (reference && !(type === "plain" && escapesMarkup(reference))) {
        const { bytes } = reference;
        next = i + reference.length;
        if (bytes.length === 2 && bytes[0] === 0xc2 && bytes[1] === 0xa0) byte = SPACE;
        else {
          for (let k = 0; k < bytes.length - 1; k++) out[length++] = bytes[k] as number;
          byte = bytes[bytes.length - 1] ?? 0;
          unclean ||= bytes.length > 3 || (bytes.length > 1 && mayNeedCleaning(bytes[0], bytes[1], bytes[2]));
        }
      }
    } else if (byte === 0xc2 && source[next] === 0xa0 && next < end) {
      byte = SPACE;
      next++;
    } else unclean ||= mayNeedCleaning(byte, source[next], source[next + 1]);
    i = next;

    if ((byte > SPACE && byte !== 0x7f) || byte === ESCAPE) {
      unclean ||= byte === ESCAPE;
      out[length++] = byte;
      afterVisible = 1;
    } else if (afterVisible && (byte === SPACE || (byte >= 0x09 && byte <= 0x0d))) {
      out[length++] = SPACE;
      afterVisible = 0;
    }
  }
  if (!afterVisible && length > 0) length--;
  const text = decodeUtf8(out, length);
  return unclean ? cleanText(text) : text;
}

/** From here on, ICU's set-up costs less than V8's decoder, which is slow on anything but ASCII. */
const LONG_TEXT = 1200;

/** The text in the first `length` bytes. */
function decodeUtf8(bytes: Buffer, length: number): string {
  if (length < LONG_TEXT) return bytes.toString("utf8", 0, length);
  const part = bytes.subarray(0, length);
  return isAscii(part) || !isUtf8(part) ? part.toString() : transcode(part, "utf8", "utf16le").toString("utf16le");
}
