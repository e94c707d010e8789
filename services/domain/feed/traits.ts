import { hash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { Entry } from "../../../schemas/item.ts";
import { canonicalLink } from "../links/canonical.ts";
import { articleUrlOf } from "../links/unwrap.ts";
import { fileOf, filePath } from "./enclosures.ts";

/** What an entry is recognised by when its bytes or its id have changed. `words` is its summary without the numbers. */
const NAMES = ["link", "file", "title", "text", "words", "date"] as const;
export type Trait = (typeof NAMES)[number];

const WIDTH = 8;
const ABSENT = " ".repeat(WIDTH);
const OFFSETS = Object.fromEntries(NAMES.map((name, index) => [name, index * WIDTH])) as Record<Trait, number>;
/** The year 1000 in seconds, which no date precedes. */
const FIRST_SECOND = -30_610_224_000;
const NUMBER = /\b[a-z_]*\d(?:\w|[.,:]\d)*/gi;

/** The traits of an entry of which only the id is known. */
export const NO_TRAITS = "?".repeat(WIDTH * NAMES.length);

/** A hash of each trait side by side, since one string is far cheaper to keep than six. */
export interface WithTraits {
  traits: string;
}

export const numbersIn = (text: string) => text.match(NUMBER) ?? [];
export const withoutNumbers = (text: string) => (/\d/.test(text) ? text.replace(NUMBER, "0") : text);

const written = Buffer.alloc(NO_TRAITS.length);
const ZERO = 48;

/** Writes a number below 2 ** 48 as digits of base 64, which take a fraction of the time that `toString` does. */
function write(name: Trait, value: number): void {
  const [high, low] = [Math.floor(value / 2 ** 24), value % 2 ** 24];
  for (let digit = 0; digit < WIDTH; digit++) {
    written[OFFSETS[name] + digit] = ZERO + (((digit < 4 ? high : low) >> (18 - 6 * (digit % 4))) & 63);
  }
}

const hashOf = (text: string) => (text.length % 2 ** 16) * 2 ** 32 + crc32(text);

function writeHash(name: Trait, text: string | null | undefined): void {
  if (text) write(name, hashOf(text));
}

export function traitsOf(entry: Entry): string {
  const { title, summary, published_at } = entry.item;
  const url = articleUrlOf(entry);
  written.fill(ABSENT.charCodeAt(0));
  // A link can decide alone, and a feed's links are often of one length, so it needs the stronger hash.
  if (url)
    written.write(hash("sha256", `${canonicalLink(url)}#${url.split("#")[1] ?? ""}`, "base64"), 0, WIDTH, "latin1");
  writeHash("file", filePath(fileOf(entry.details?.enclosures)));
  writeHash("title", title?.toLowerCase());
  if (summary) {
    const [text, words] = [hashOf(summary), withoutNumbers(summary)];
    write("text", text);
    write("words", words === summary ? text : hashOf(words));
  }
  if (published_at) write("date", Date.parse(published_at) / 1000 - FIRST_SECOND);
  return written.toString("latin1");
}

/** Null if the entry lacks it. */
export function traitOf({ traits }: WithTraits, name: Trait): string | null {
  const value = traits.slice(OFFSETS[name], OFFSETS[name] + WIDTH);
  return value === ABSENT || traits === NO_TRAITS ? null : value;
}

/** A key that is equal for entries that agree in all these traits; null for one that lacks the first. */
export function keyOf(entry: WithTraits, first: Trait, ...others: Trait[]): string | null {
  let key = traitOf(entry, first);
  for (const name of others) key &&= key + (traitOf(entry, name) ?? ABSENT);
  return key;
}

/** In milliseconds. */
export function dateOf({ traits }: WithTraits): number | null {
  if (traits.startsWith(ABSENT, OFFSETS.date) || traits === NO_TRAITS) return null;
  let seconds = 0;
  for (let digit = 0; digit < WIDTH; digit++) seconds = seconds * 64 + traits.charCodeAt(OFFSETS.date + digit) - ZERO;
  return (seconds + FIRST_SECOND) * 1000;
}
