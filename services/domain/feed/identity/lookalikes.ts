// Entries with an id that nothing remembered has, which may be ones that have just left the feed under another.
import { type Fingerprint, LEFT, MAPPED, RENAMED, UNKNOWN } from "../fingerprints.ts";
import { keyOf, traitOf } from "../traits.ts";
import { type Found, type KeyOf, type Pairing, uniquely } from "./pairing.ts";

/** Fewer entries than this under new ids can be chance: "Backup failed" reads the same every night. */
const RENAMED_AT_ONCE = 3;

interface Likeness {
  key: KeyOf;
  /** Whether the key proves the pair alone, needs others to be renamed with it, or needs more to be than keep their ids. */
  needs(
    pair: Record<"hasNoId" | "hasText" | "isDated" | "hasOwnDate" | "isRedated" | "isRetitled" | "sharesLink", boolean>,
  ): Need;
}
type Need = "nothing" | "company" | "majority" | false;

const LIKENESSES: Likeness[] = [
  {
    key: (entry) => keyOf(entry, "link", "file"),
    needs: ({ hasNoId, isRetitled }) => hasNoId && !isRetitled && "nothing",
  },
  {
    key: (entry) => keyOf(entry, "title", "words", "date") ?? keyOf(entry, "words", "date"),
    needs: ({ hasOwnDate, isDated, hasNoId }) => (hasOwnDate ? "nothing" : (isDated || hasNoId) && "company"),
  },
  { key: (entry) => keyOf(entry, "date", "title"), needs: ({ hasOwnDate }) => hasOwnDate && "company" },
  { key: (entry) => keyOf(entry, "text", "date"), needs: ({ hasOwnDate }) => hasOwnDate && "company" },
  {
    key: (entry) => keyOf(entry, "title", "text") ?? traitOf(entry, "text"),
    needs: ({ isRedated, hasText, sharesLink }) => (isRedated ? hasText && !sharesLink && "majority" : "company"),
  },
];

function mayBeAlike(entries: Fingerprint[], others: Fingerprint[]): boolean {
  const valuesOf = (entry: Fingerprint) => [traitOf(entry, "title"), traitOf(entry, "words")];
  const values = new Set(others.flatMap(valuesOf));
  return entries.some((entry) => valuesOf(entry).some((value) => value !== null && values.has(value)));
}

function findPairs(pairing: Pairing, found: Found[], known: Fingerprint[]): Map<Found, [Fingerprint, Need]> {
  const pairs = new Map<Found, [Fingerprint, Need]>();
  const byLink = uniquely(found, (entry) => traitOf(entry, "link"));
  const paired = new Set<Fingerprint>();
  for (const { key, needs } of LIKENESSES) {
    for (const [entry, other] of pairing.candidates(found, known, key)) {
      if (pairs.has(entry) || paired.has(other)) continue;
      const date = traitOf(entry, "date");
      const need = needs({
        hasNoId: entry.read().draft.id === null,
        isDated: date !== null,
        hasOwnDate: pairing.hasOwnDate(entry) && date === traitOf(other, "date"),
        isRedated: date !== traitOf(other, "date"),
        isRetitled: traitOf(entry, "title") !== traitOf(other, "title"),
        sharesLink: byLink.get(traitOf(entry, "link") ?? "") === null,
        hasText: traitOf(entry, "text") !== null,
      });
      if (!need || (need !== "nothing" && other.flags & LEFT && !(other.flags & MAPPED))) continue;
      pairs.set(entry, [other, need]);
      paired.add(other);
    }
  }
  return pairs;
}

/** An id without the part that a session or a counter changes. */
const stemOf = (id: string) => (id.startsWith("sha256:") ? "" : id.split(/[?;]/, 1)[0]);

/**
 * A publisher's new id makes a new item once, as the frozen order has it. An id that freshet took from the entry, one
 * that differs only in its query, and one that changes again are no new item.
 */
function keepsItsItem(entry: Found, other: Fingerprint): boolean {
  if (other.flags & (RENAMED | MAPPED) || other.digest === UNKNOWN) return true;
  const isSameLink = entry.read().draft.id === null && traitOf(entry, "link") === traitOf(other, "link");
  return isSameLink || stemOf(entry.claimed) === stemOf(other.claimed);
}

/** `isContested` tells the entries whose claimed id another has, so that they would need a new one anyway. */
export function joinLookalikes(
  pairing: Pairing,
  found: Found[],
  known: Fingerprint[],
  isContested: (entry: Found) => boolean,
) {
  const single = found.filter(({ previous }) => !previous);
  if (!mayBeAlike(single, known.filter(pairing.isFree))) return;
  const pairs = findPairs(pairing, found, known);
  const isWholeFeed = pairs.size > 1 && pairs.size >= known.filter(({ flags }) => !(flags & LEFT)).length;
  const hasCompany = pairs.size >= RENAMED_AT_ONCE || isWholeFeed;
  const met = { nothing: true, company: hasCompany, majority: hasCompany && pairs.size > found.length - single.length };
  for (const [entry, [other, need]] of pairs) {
    if (!need || !met[need]) continue;
    if (isContested(entry) || keepsItsItem(entry, other)) {
      pairing.join(entry, other);
      if (entry.claimed !== other.claimed) entry.flags |= MAPPED;
    } else {
      entry.replaces = other.id;
      entry.flags |= RENAMED;
    }
  }
}
