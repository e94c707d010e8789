import { groupBy } from "../keyed-lists.ts";
import { HEAD_LETTERS, type Tokens } from "./tokens.ts";

export const MIN_PREFIX_LETTERS = 2;

/** How many low bits of a head are left open by a prefix of this many letters. */
export const openHeadBits = (letters: number): number => 5 * Math.max(0, HEAD_LETTERS - letters);

/** After this many passes over a text, a table of its words has paid for itself. */
const SCANS_BEFORE_TABLE = 8;

/** The tokens that share their first letters. Their words are made only when a prefix asks for them. */
interface Shelf {
  places: number[];
  words?: Map<string, number[]>;
}

const shelfOf = (head: number) => head >> openHeadBits(MIN_PREFIX_LETTERS);
const known = new WeakMap<Tokens, { scans: number; shelves?: Map<number, Shelf> }>();

function shelve(tokens: Tokens): Map<number, Shelf> {
  const shelves = new Map<number, Shelf>();
  for (let index = 0; index < tokens.length; index++) {
    const shelf = shelves.get(shelfOf(tokens.head(index)));
    if (shelf) shelf.places.push(index);
    else shelves.set(shelfOf(tokens.head(index)), { places: [index] });
  }
  return shelves;
}

function scan(tokens: Tokens, head: number, open: number): number[] {
  const found = [];
  for (let index = 0; index < tokens.length; index++)
    if (tokens.head(index) >> open === head >> open) found.push(index);
  return found;
}

/** In order, every token that starts with the prefix, whose head is `head`, and perhaps a few that do not. */
export function placesOfPrefix(tokens: Tokens, prefix: string, head: number): number[] {
  const state = known.get(tokens) ?? { scans: 0 };
  if (state.scans++ === 0) known.set(tokens, state);
  if (state.scans <= SCANS_BEFORE_TABLE || prefix.length < MIN_PREFIX_LETTERS) {
    return scan(tokens, head, openHeadBits(prefix.length));
  }
  state.shelves ??= shelve(tokens);
  const shelf = state.shelves.get(shelfOf(head));
  if (!shelf) return [];
  shelf.words ??= groupBy(shelf.places, (place) => tokens.word(place));
  const found = [];
  for (const [word, places] of shelf.words) if (word.startsWith(prefix)) found.push(places);
  return found.length > 1 ? found.flat().sort((a, b) => a - b) : (found[0] ?? []);
}
