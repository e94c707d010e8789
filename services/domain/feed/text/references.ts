import { decodeHTMLStrict } from "entities/decode";
import { remembering } from "../remembering.ts";

const SEMICOLON = 0x3b;
/** The first byte of U+FFFD, which half a character decodes to. */
const REPLACEMENT_START = 0xef;
const LONGEST_REFERENCE = 34;

export interface Reference {
  /** How many bytes it takes in the source. */
  length: number;
  /** What it stands for, in UTF-8. */
  bytes: Uint8Array;
}

const define = (written: string, text: string): Reference => ({ length: written.length, bytes: Buffer.from(text) });
const LT = define("&lt;", "<");
const GT = define("&gt;", ">");
const AMP = define("&amp;", "&");
const QUOT = define("&quot;", '"');

export const escapesMarkup = (reference: Reference) => reference === LT || reference === GT || reference === AMP;

/** The character reference that starts at an ampersand, or null if the ampersand stands for itself. */
export function referenceAt(source: Buffer, at: number, end: number): Reference | null {
  // Escaped HTML is mostly these four, so they are recognised without making a string.
  const first = source[at + 1];
  const second = source[at + 2];
  const third = source[at + 3];
  if (second === 0x74 && third === SEMICOLON && at + 4 <= end) {
    if (first === 0x6c) return LT;
    if (first === 0x67) return GT;
  } else if (first === 0x61 && second === 0x6d && third === 0x70) {
    if (source[at + 4] === SEMICOLON && at + 5 <= end) return AMP;
  } else if (first === 0x71 && second === 0x75 && third === 0x6f) {
    if (source[at + 4] === 0x74 && source[at + 5] === SEMICOLON && at + 6 <= end) return QUOT;
  }
  let written = "&";
  for (let i = at + 1; i < end && i < at + LONGEST_REFERENCE; i++) {
    const byte = source[i] as number;
    if (byte === SEMICOLON) {
      const reference = lookUp(`${written};`);
      return reference?.bytes[0] === REPLACEMENT_START ? (surrogatePairAt(source, at, end) ?? reference) : reference;
    }
    if (byte !== 0x23 && (byte < 0x30 || byte > 0x7a)) break;
    written += String.fromCharCode(byte);
  }
  return null;
}

/** Programs whose strings are UTF-16 write an emoji as two references, one for each half. */
function surrogatePairAt(source: Buffer, at: number, end: number): Reference | null {
  const pair = /^&#(x[\da-f]{4}|\d{5});&#(x[\da-f]{4}|\d{5});/i.exec(
    source.toString("latin1", at, Math.min(at + 16, end)),
  );
  if (!pair) return null;
  const text = String.fromCharCode(Number(`0${pair[1]}`), Number(`0${pair[2]}`));
  return Array.from(text).length === 1 ? define(pair[0], text) : null;
}

const lookUp = remembering((written) => {
  // HTML turns a reference to NUL into U+FFFD; here it goes the way of a raw NUL.
  const text = /^&#x?0+;$/i.test(written) ? "" : decodeHTMLStrict(written);
  return text === written ? null : define(written, text);
});
