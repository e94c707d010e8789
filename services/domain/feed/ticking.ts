// Entries in which a counter, a clock, a date or a token moves at every poll, and which would gain a revision each time.
import type { Entry } from "../../../schemas/item.ts";
import { digestOf, TICKING, UNSENT } from "./fingerprints.ts";
import type { Found } from "./identity/pairing.ts";
import { withoutNumbers } from "./traits.ts";

/** A reading adds one for each entry in which only numbers moved, up to this many. With none, it takes this many off. */
const STEP = 3;
const HELD_BACK_FROM = 3 * STEP;
const MOST = 6 * STEP;

/** Numbers in a title are never taken for noise. */
function wordingOf({ item, details }: Entry): string {
  const addresses = [item.url, item.thumbnail_url, ...(details?.enclosures ?? []).map(({ url }) => url)];
  const text = [item.author, item.kind, details?.categories, details?.text ?? item.summary].join("\n");
  const paths = addresses.map((address) => address?.split(/[?;#]/, 1)[0]);
  const steady = digestOf(`${item.title}\n${withoutNumbers(`${paths}\n${text}`)}`);
  return `${steady} ${digestOf([item.published_at, addresses, text].join("\n"))}`;
}

const steadyPart = (wording: string) => wording.split(" ", 1)[0];

export const isHeldBack = (ticks: number) => ticks >= HELD_BACK_FROM;

/**
 * Gives the new count of ticks, and the edited entries that are not to be given now. They are marked unsent, and are
 * given once the numbers have stood still for a few readings.
 */
export function holdBackTicking(edited: Found[], before: number): { ticks: number; held: Set<Found> } {
  for (const entry of edited) entry.wording = wordingOf(entry.read().entry);
  const steady = edited.filter(({ wording, previous }) => steadyPart(wording) === steadyPart(previous?.wording ?? ""));
  const moved = steady.filter(({ wording, previous }) => wording !== previous?.wording).length;
  const ticks = Math.max(0, Math.min(MOST, before + (Math.min(moved, STEP) || -STEP)));
  const held = new Set(isHeldBack(ticks) ? steady : []);
  for (const entry of held) entry.flags |= UNSENT | TICKING;
  return { ticks, held };
}
