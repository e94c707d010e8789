import type { Fingerprint } from "./fingerprints.ts";
import { type Found, isRecognised } from "./identity/pairing.ts";
import { addressOf } from "./identity/versions.ts";
import { withoutMark } from "./ids.ts";
import { dateOf } from "./traits.ts";

/** How far a source has been read. */
export type Standing =
  /** Not at all, since it was added or brought back. */
  | "unread"
  /** Only in documents that stopped short. */
  | "cut_off"
  /** A user has given it another address since. */
  | "readdressed"
  | "caught_up";

export interface History {
  standing: Standing;
  /** When the source was added, in milliseconds. */
  addedAt: number;
}

/** One or two entries dated before a source was added are likelier to have been published late than to be its backlog. */
const SMALLEST_BACKLOG = 3;

/** The entries that the feed had before freshet followed it. */
export function backlogOf(present: Found[], known: Fingerprint[], { standing, addedAt }: History): Found[] {
  if (standing === "unread") return present;
  const lastRecognised = present.findLastIndex(isRecognised);
  if (lastRecognised >= 0) return standing === "cut_off" ? present.slice(lastRecognised + 1) : [];
  // The new address is another feed altogether.
  if (standing === "readdressed") return present;
  // The first poll was empty or an error. A date that remembered entries have too is one that the feed gives to all.
  const usualDates = new Set(known.map(dateOf));
  // Nor is what follows all that the feed was last seen to have, where that was more than one entry about an error.
  const dates = [...usualDates].filter((date) => date !== null);
  const lastSeen = dates.length > 1 ? dates.reduce((a, b) => Math.max(a, b)) : addedAt;
  const earlier = present.filter((entry) => {
    const date = dateOf(entry);
    return date !== null && date < Math.min(addedAt, lastSeen) && !usualDates.has(date);
  });
  return earlier.length >= SMALLEST_BACKLOG ? earlier : [];
}

/**
 * The entries that have no item because 0.1.0 kept only the latest of those with one id and address. They have had
 * their alerts as edits of that item.
 */
export function passedOver(present: Found[], stored: Fingerprint[]): Found[] {
  if (stored.length === 0) return [];
  const placeOf = (entry: Fingerprint) => `${withoutMark(entry.claimed)} ${addressOf(entry)}`;
  const latest = new Map(stored.toReversed().map((item) => [placeOf(item), dateOf(item)]));
  return present.filter(
    (entry) => !entry.previous && (dateOf(entry) ?? Number.NaN) < (latest.get(placeOf(entry)) ?? Number.NaN),
  );
}
