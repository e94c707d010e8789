// What becomes of the remembered entries that a document does not list.
import { DELETED, type Fingerprint, fingerprintOfId, LEFT, MAPPED, RENAMED } from "./fingerprints.ts";
import type { SplitFeed } from "./format.ts";
import { type Found, isRecognised } from "./identity/pairing.ts";
import { fitId } from "./ids.ts";
import { FEED_LIMITS } from "./limits.ts";
import type { SplitList } from "./reader.ts";

/** How many entries are remembered after they have left, of those whose claim would not lead back to their item. */
const MOST_REMEMBERED = 500;

/** A tombstone wins unless its entry was published again later (RFC 6721, section 3). */
export function applyTombstones(feed: SplitFeed, found: Found[]) {
  const deleted = new Map<string, string>();
  for (const { id, deletedAt } of feed.tombstones) {
    const when = deletedAt ?? "9999-12-31T23:59:59Z";
    if (id && when > (deleted.get(fitId(id)) ?? "")) deleted.set(fitId(id), when);
  }
  if (deleted.size === 0) return { present: found, deleted: [] };
  const present = found.filter((entry) => {
    const when = deleted.get(entry.claimed);
    if (when === undefined) return true;
    const { updated_at, published_at } = entry.read().draft;
    return (updated_at ?? published_at ?? "") > when;
  });
  for (const { id } of present) deleted.delete(id);
  return { present, deleted: [...deleted.keys()] };
}

const asLeft = (entry: Fingerprint) => ({ ...entry, flags: entry.flags | LEFT });

function worthRemembering(absent: Fingerprint[], present: Found[], isChosen: boolean): Fingerprint[] {
  // An empty document or an error entry often stands in for the feed, which then comes back.
  const isInterlude = !present.some(isRecognised);
  const claims = new Set(present.map(({ claimed }) => claimed));
  const replaced = new Set(present.map(({ replaces }) => replaces));
  const isUnsteady = present.some(({ flags }) => flags & MAPPED);
  const wouldBeLost = ({ id, claimed, flags }: Fingerprint) =>
    isChosen || isUnsteady || id !== claimed || flags & RENAMED || claims.has(claimed);
  const kept = absent.filter((entry) => entry.digest !== DELETED && !replaced.has(entry.id));
  if (isInterlude && present.length <= 1) return present.length === 0 ? kept : kept.slice(0, MOST_REMEMBERED);
  const latest = (isInterlude ? kept : kept.filter(wouldBeLost)).slice(0, MOST_REMEMBERED);
  return latest.map(asLeft);
}

/** Decides which are withdrawn, and which are still remembered. `isChosen` says that a user chose the feed's identity. */
export function settleAbsent(
  feed: SplitList,
  before: Fingerprint[],
  present: Found[],
  deleted: string[],
  isChosen: boolean,
) {
  const listed = new Set(present.map(({ id }) => id));
  const absent = before.filter(({ id }) => !listed.has(id));
  if (feed.cutOff) return { withdrawn: [], remembered: absent.slice(0, FEED_LIMITS.entries) };
  if (feed.remembered) {
    const remembered = absent.slice(0, feed.remembered).map(asLeft);
    return { withdrawn: [], remembered };
  }

  const withdrawn = new Set(deleted);
  const named = new Set(deleted);
  for (const entry of absent) {
    if (entry.digest === DELETED) withdrawn.delete(entry.id);
    else if (feed.info.complete || named.has(entry.claimed)) withdrawn.add(entry.id);
  }
  const left = absent.filter(({ id }) => !withdrawn.has(id));
  const remembered = left.length > 0 ? worthRemembering(left, present, isChosen) : [];
  return {
    withdrawn: [...withdrawn],
    remembered: [...remembered, ...deleted.map((id) => fingerprintOfId(id, DELETED))],
  };
}
