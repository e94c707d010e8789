import type { Fingerprint } from "./fingerprints.ts";
import type { Found } from "./identity/pairing.ts";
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

const isRecognised = ({ previous, replaces }: Found) => Boolean(previous ?? replaces);

/** The entries that the feed had before freshet followed it. */
export function backlogOf(present: Found[], known: Fingerprint[], { standing, addedAt }: History): Found[] {
  if (standing === "unread") return present;
  const lastRecognised = present.findLastIndex(isRecognised);
  if (lastRecognised >= 0) return standing === "cut_off" ? present.slice(lastRecognised + 1) : [];
  // The new address is another feed altogether.
  if (standing === "readdressed") return present;
  // The first poll was empty or an error. A date that remembered entries have too is one that the feed gives to all.
  const usualDates = new Set(known.map(dateOf));
  const earlier = present.filter((entry) => (dateOf(entry) ?? addedAt) < addedAt && !usualDates.has(dateOf(entry)));
  return earlier.length >= SMALLEST_BACKLOG ? earlier : [];
}
