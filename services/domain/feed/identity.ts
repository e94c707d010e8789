import { groupBy } from "../keyed-lists.ts";
import { DELETED, type Fingerprint, NO_VARIANT } from "./fingerprints.ts";
import { MARK_LENGTHS, type MarkLevel, markedId } from "./ids.ts";

const markOf = ({ variant }: Fingerprint) => variant.slice(0, MARK_LENGTHS[1]);

/**
 * Keeps the newest version of each entry, and marks the ids of different entries that claim the same one. An entry
 * keeps the id that it had before, whether others have since joined it or left. Sets `level`, and keeps the order.
 */
export function settleIds<T extends Fingerprint>(found: T[], known: Fingerprint[], dateOf: (entry: T) => string): T[] {
  const isPlain = known.every(({ level, variant }) => level === 0 && variant !== NO_VARIANT);
  if (isPlain && new Set(found.map(({ claimed }) => claimed)).size === found.length) return found;

  const before = known.filter(({ digest }) => digest !== DELETED);
  const stored = new Set(before.filter(({ variant }) => variant === NO_VARIANT).map(({ claimed }) => claimed));
  const earlierByClaim = groupBy(before, ({ claimed, variant }) => (variant === NO_VARIANT ? "" : claimed));
  const kept = new Set<T>();
  for (const [claimed, claimants] of groupBy(found, (entry) => entry.claimed)) {
    const earlier = earlierByClaim.get(claimed) ?? [];
    // Only an id known to stand for several entries leaves doubt that two with one title are versions.
    const isShared = new Set(claimants.map(markOf)).size > 1 || earlier.some(({ level }) => level > 0);
    const versions = groupBy(claimants, ({ variant }) => (isShared ? variant : ""));
    // Of two with one date the first stays, since feeds list the newest first.
    const different = [...versions.values()].map((all) => all.reduce((a, b) => (dateOf(b) > dateOf(a) ? b : a)));
    assignLevels(different, earlier, isShared);
    if (stored.size > 0) restoreLevels(different, stored);
    for (const entry of different) kept.add(entry);
  }
  return found.filter((entry) => kept.has(entry));
}

function assignLevels(different: Fingerprint[], earlier: Fingerprint[], isShared: boolean): void {
  const earlierLevels = new Map(earlier.map(({ variant, level }) => [variant, level]));
  const earlierByMark = groupBy(earlier, markOf);
  for (const [mark, alike] of groupBy(different, markOf)) {
    const predecessors = earlierByMark.get(mark) ?? [];
    const isUnique = alike.length === 1 && predecessors.every(({ level }) => level < 2);
    const fresh = !isShared ? 0 : isUnique ? (predecessors[0]?.level ?? 1) : 2;
    for (const entry of alike) entry.level = earlierLevels.get(entry.variant) ?? fresh;
  }
}

/** Stored ids come without variants, so one is given back only where a single entry can have had it. */
function restoreLevels(different: Fingerprint[], stored: Set<string>): void {
  let waiting = different;
  for (const level of [2, 1, 0] satisfies MarkLevel[]) {
    const placed = new Set<Fingerprint>();
    for (const [id, [entry, rival]] of groupBy(waiting, ({ claimed, variant }) => markedId(claimed, variant, level))) {
      if (!entry || rival || !stored.has(id)) continue;
      entry.level = level;
      placed.add(entry);
    }
    waiting = waiting.filter((entry) => !placed.has(entry));
  }
}
