import { DELETED, externalIdOf, type Fingerprint, NO_VARIANT } from "./fingerprints.ts";
import { sharedId } from "./ids.ts";

/**
 * Keeps the newest version of each entry, and decides which entries need more than the id that they claim. An entry
 * keeps the id that it had before, whether others have since joined it or left. Sets `shared`, and keeps the order.
 */
export function settleIds<T extends Fingerprint>(found: T[], before: Fingerprint[], dateOf: (entry: T) => string): T[] {
  const ids = new Set<string>();
  const contested = new Map<string, T[]>();
  for (const { claimed } of found) {
    if (ids.size === ids.add(claimed).size) contested.set(claimed, []);
  }
  for (const { claimed, shared } of before) if (shared) contested.set(claimed, []);
  const restored = before.some(({ variant }) => variant === NO_VARIANT);
  if (contested.size === 0 && !restored) return found;

  const earlier = new Map(
    before.filter(({ digest }) => digest !== DELETED).map((entry) => [externalIdOf(entry), entry]),
  );
  const wasShared = new Set(before.filter(({ shared }) => shared).map(({ claimed }) => claimed));
  const hadOwnId = ({ claimed, variant }: T) => earlier.has(sharedId(claimed, variant));
  for (const entry of found) {
    if (restored && hadOwnId(entry) && !contested.has(entry.claimed)) contested.set(entry.claimed, []);
    contested.get(entry.claimed)?.push(entry);
  }

  const superseded = new Set<T>();
  for (const [claimed, claimants] of contested) {
    const different = newestVersions(claimants, dateOf, superseded);
    const holder = earlier.get(claimed);
    const others = different.filter((entry) => !hadOwnId(entry));
    // Stored ids do not say which entry had the plain one, unless only one can have.
    const onlyOne = others.length === 1 && (holder ? holder.variant === NO_VARIANT : different.length === 1);
    const isAlone = !wasShared.has(claimed) && (onlyOne || (different.length === 1 && others.length === 1));
    const keeper = isAlone ? others[0] : others.find(({ variant }) => variant === holder?.variant);
    for (const entry of different) entry.shared = entry !== keeper;
  }
  return found.filter((entry) => !superseded.has(entry));
}

function newestVersions<T extends Fingerprint>(claimants: T[], dateOf: (entry: T) => string, superseded: Set<T>): T[] {
  const newest = new Map<string, T>();
  for (const entry of claimants) {
    const rival = newest.get(entry.variant);
    // Of two with one date the first stays, since feeds list the newest first.
    const wins = !rival || dateOf(entry) > dateOf(rival);
    if (wins) newest.set(entry.variant, entry);
    if (rival) superseded.add(wins ? rival : entry);
  }
  return [...newest.values()];
}
