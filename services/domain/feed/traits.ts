import { hash } from "node:crypto";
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
export const withoutNumbers = (text: string) => text.replace(NUMBER, "0");

const hashOf = (text: string | null | undefined) => (text ? hash("sha256", text, "base64").slice(0, WIDTH) : ABSENT);

export function traitsOf(entry: Entry): string {
  const { title, summary, published_at } = entry.item;
  const url = articleUrlOf(entry);
  const words = summary && withoutNumbers(summary);
  const text = hashOf(summary);
  const date = published_at && (Date.parse(published_at) / 1000 - FIRST_SECOND).toString(36);
  return (
    hashOf(url && `${canonicalLink(url)}#${url.split("#")[1] ?? ""}`) +
    hashOf(filePath(fileOf(entry.details?.enclosures))) +
    hashOf(title?.toLowerCase()) +
    text +
    (words === summary ? text : hashOf(words)) +
    (date ?? "").padStart(WIDTH)
  );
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
export function dateOf(entry: WithTraits): number | null {
  const date = traitOf(entry, "date");
  return date === null ? null : (Number.parseInt(date, 36) + FIRST_SECOND) * 1000;
}
