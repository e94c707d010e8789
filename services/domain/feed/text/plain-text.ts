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

const [SPACE, LT, AMPERSAND] = [0x20, 0x3c, 0x26];
const [BLANK, VISIBLE, SPECIAL] = [0, 1, 2];

const CLASSES = new Uint8Array(256).fill(VISIBLE).fill(SPECIAL, 0, SPACE);
CLASSES[SPACE] = BLANK;
// 0xC2 starts the no-break space, which is too common to leave to the slower cleaning of the decoded text.
for (const byte of [LT, AMPERSAND, 0x7f, 0xc2]) CLASSES[byte] = SPECIAL;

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
  const escapedTwice = type === "html" && !source.subarray(0, end).includes(LT) && holdsMarkup(text);
  return escapedTwice ? stripString(text, type) : text;
}

const holdsMarkup = (text: string) => (text.startsWith("<") && SURE_MARKUP.test(text)) || text.includes("<a href=");

/** Removes tags, decodes references and collapses white space in one pass, since every byte of every body comes here. */
function strip(source: Buffer, end: number, type: TextType): string {
  const out = outputSpace(decodedSize(end));
  const tags = new TagSkipper(source, end);
  let length = 0;
  let afterVisible = 0;
  let ascii = true;
  let i = 0;
  while (i < end && length < DETAIL_LIMITS.textBytes + 4) {
    let byte = 0;
    for (; i < end; i++) {
      byte = source[i] as number;
      const visible = CLASSES[byte] as number;
      if (visible === SPECIAL) break;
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
          ascii &&= bytes.length === 1;
        }
      }
    } else if (byte === 0xc2 && source[next] === 0xa0 && next < end) {
      byte = SPACE;
      next++;
    }
    i = next;

    if (byte > SPACE && byte !== 0x7f) {
      out[length++] = byte;
      afterVisible = 1;
    } else if (afterVisible && (byte === SPACE || (byte >= 0x09 && byte <= 0x0d))) {
      out[length++] = SPACE;
      afterVisible = 0;
    }
  }
  if (!afterVisible && length > 0) length--;
  const text = out.toString("utf8", 0, length);
  return ascii && text.length === length ? text : cleanText(text);
}
