// Entries in which a counter, a clock, a date or a token moves at every poll, and which would gain a revision each time.
import type { Entry } from "../../../schemas/item.ts";
import { digestOf, TICKING, UNSENT } from "./fingerprints.ts";
import type { Found } from "./identity/pairing.ts";
import { numbersIn, withoutNumbers } from "./traits.ts";

/** A reading adds one for each entry in which only numbers moved, up to this many. With none, it takes one off. */
const MOST_ADDED = 3;
const HELD_BACK_FROM = 9;
const MOST_TICKS = 12;
/** A number is noise only once it has moved this often, so that a counter hides no change to the number beside it. */
const MOVES_OF_NOISE = 2;
/** An entry with more numbers than this has several in each place. */
const PLACES = 32;
const HASH_LENGTH = 5;

/** Hashes of an entry's words, and of its date, addresses and numbers. Numbers in a title are never taken for noise. */
function hashesOf({ item, details }: Entry): { words: string; numbers: string[] } {
  const addresses = [item.url, item.thumbnail_url, ...(details?.enclosures ?? []).map(({ url }) => url)];
  const text = [item.author, item.kind, details?.categories, details?.text ?? item.summary].join("\n");
  const paths = addresses.map((address) => address?.split(/[?;#]/, 1)[0]);
  const places = [`${item.published_at}`, `${addresses}`];
  for (const [index, number] of numbersIn(text).entries()) {
    const place = 2 + (index % PLACES);
    places[place] = `${places[place] ?? ""} ${number}`;
  }
  return {
    words: digestOf(`${item.title}\n${withoutNumbers(`${paths}\n${text}`)}`),
    numbers: places.map((place) => digestOf(place).slice(0, HASH_LENGTH)),
  };
}

/** Gives an edited entry's new `wording`, and how often each number that moved had moved before; null if words changed. */
function track(entry: Found): { wording: string; moves: number[] | null } {
  const { words, numbers } = hashesOf(entry.read().entry);
  const [wordsBefore, ...before] = (entry.previous?.wording ?? "").split(" ");
  const moves: number[] | null = words === wordsBefore ? [] : null;
  const counted = numbers.map((number, place) => {
    const last = moves && before[place];
    if (!last) return `${number}0`;
    if (last.startsWith(number)) return last;
    const count = Number(last[HASH_LENGTH]) || 0;
    moves.push(count);
    return `${number}${Math.min(count + 1, MOVES_OF_NOISE)}`;
  });
  return { wording: [words, ...counted].join(" "), moves };
}

const HELD = UNSENT | TICKING;
export const wasHeldBack = ({ previous }: Found) => ((previous?.flags ?? 0) & HELD) === HELD;
export const isHeldBack = (ticks: number) => ticks >= HELD_BACK_FROM;

/**
 * Gives the new count of ticks, and the edited entries that are not to be given now. They are marked unsent, and are
 * given once the numbers have stood still for a few readings.
 */
export function holdBackTicking(edited: Found[], before: number): { ticks: number; held: Set<Found> } {
  const noisy: Found[] = [];
  let moved = 0;
  for (const entry of edited) {
    const { wording, moves } = track(entry);
    entry.wording = wording;
    if (moves?.length) moved++;
    if (moves?.every((count) => count >= MOVES_OF_NOISE)) noisy.push(entry);
  }
  const ticks = Math.max(0, Math.min(MOST_TICKS, before + (Math.min(moved, MOST_ADDED) || -1)));
  const held = new Set(isHeldBack(ticks) ? noisy : []);
  for (const entry of held) entry.flags |= HELD;
  return { ticks, held };
}
