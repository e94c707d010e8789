import type { Entry, Kind } from "../../../schemas/item.ts";
import { toEntry } from "./conform.ts";
import { splitFeed } from "./detect.ts";
import {
  DELETED,
  decodeFingerprints,
  digestOf,
  encodeFingerprints,
  externalIdOf,
  type Fingerprint,
  fingerprintOfId,
  UNKNOWN,
} from "./fingerprints.ts";
import type { Draft, FeedDocument, FeedInfo, SplitFeed } from "./format.ts";
import { settleIds } from "./identity.ts";
import { claimedId, fitId, variantOf } from "./ids.ts";
import { FEED_LIMITS } from "./limits.ts";
import { checkStateOrder } from "./state-feed/state-feed.ts";
import { webUrl } from "./urls.ts";

/** Raise this when the same bytes would give a different entry, so that every feed is read afresh. */
const NORMALIZER_VERSION = 1;

export interface ReadOptions {
  sourceId: number;
  /** Overrides the kind that the document implies. */
  kind?: Kind | null;
  /** For a state feed: where in an item each field is. */
  mapping?: unknown;
  /** For a state feed: when it was fetched, in milliseconds, which shows a `snapshotAt` to lie in the future. */
  fetchedAt?: number;
  /** Gives unchanged entries too, using the known fingerprints only to keep ids steady and to find withdrawals. */
  all?: boolean;
}

export interface FeedReading {
  feed: FeedInfo;
  /** The new and the changed, in document order; all if nothing is known. */
  entries: Entry[];
  /** External ids. */
  withdrawn: string[];
  /** The document stops short. Its whole entries are read, and nothing is withdrawn. */
  cutOff: boolean;
  /** Opaque: the next call's `known`. */
  fingerprints: Uint8Array;
}

interface Found extends Fingerprint {
  index: number;
  /** Its fingerprint from the last reading, if it is unchanged. */
  previous: Fingerprint | undefined;
  read: { entry: Entry; date: string } | undefined;
}

/** Reads a feed's entries, skipping those that `known` shows to be unchanged. Throws `FeedError`. */
export function readFeed(document: FeedDocument, options: ReadOptions, known?: Uint8Array | null): FeedReading {
  const feed = splitFeed({ ...document, url: baseAddress(document.url) }, options.mapping);
  const before = decodeFingerprints(known);
  const context = digestOf(JSON.stringify([NORMALIZER_VERSION, options.sourceId, options.kind ?? null, feed.context]));
  const lastTakenAt = context === before.context ? (before.takenAt ?? null) : null;
  const takenAt = checkStateOrder(feed.takenAt, lastTakenAt, options.fetchedAt);
  if (context !== before.context || options.all) {
    for (const entry of before.entries) if (entry.digest !== DELETED) entry.digest = UNKNOWN;
  }

  const read = (found: Found) => (found.read ??= readEntry(feed.read(found.index), found.claimed, options));
  const dateOf = (found: Found) => read(found).date;
  const settled = settleIds(find(feed, before.entries, options), before.entries, dateOf);
  const { present, deleted } = applyTombstones(feed, settled, dateOf);
  const changed = present.filter(({ previous, level }) => previous?.level !== level);
  const entries = changed.map((found) => {
    const { entry } = read(found);
    entry.item.external_id = externalIdOf(found);
    return entry;
  });

  // The whole document that follows must give them again, since only a whole one ends a diff.
  if (feed.cutOff) for (const entry of changed) entry.digest = UNKNOWN;
  const { withdrawn, remembered } = settleAbsent(feed, before.entries, present, deleted);
  return {
    feed: { ...feed.info, entry_count: present.length, invalid_utf8: feed.invalidUtf8 },
    entries,
    withdrawn,
    cutOff: feed.cutOff,
    fingerprints: encodeFingerprints({ context, takenAt, entries: [...present, ...remembered] }),
  };
}

/** A feed's address may hold a password, which relative links must not inherit. */
function baseAddress(url: string | null): string | null {
  return webUrl(url)?.replace(/^(https?:\/\/)[^/@]*@/, "$1") ?? null;
}

function readEntry(draft: Draft, id: string, { sourceId, kind }: ReadOptions) {
  return { entry: toEntry(draft, sourceId, id, kind ?? undefined), date: draft.updated_at ?? draft.published_at ?? "" };
}

function find(feed: SplitFeed, before: Fingerprint[], options: ReadOptions): Found[] {
  const byDigest = new Map<string, Fingerprint>();
  for (const entry of before) byDigest.set(entry.digest, entry);
  const found: Found[] = [];
  for (let index = 0; index < feed.count; index++) {
    const digest = digestOf(feed.content(index));
    const previous = byDigest.get(digest);
    if (previous) {
      const { claimed, variant } = previous;
      found.push({ digest, claimed, variant, level: 0, index, previous, read: undefined });
    } else {
      const draft = feed.read(index);
      const claimed = claimedId(draft);
      const read = readEntry(draft, claimed, options);
      found.push({ digest, claimed, variant: variantOf(draft), level: 0, index, previous, read });
    }
  }
  return found;
}

/** A tombstone wins unless its entry was published again later (RFC 6721, section 3). */
function applyTombstones(feed: SplitFeed, found: Found[], dateOf: (entry: Found) => string) {
  const deleted = new Map<string, string>();
  for (const { id, deletedAt } of feed.tombstones) {
    const when = deletedAt ?? "9999-12-31T23:59:59Z";
    if (id && when > (deleted.get(fitId(id)) ?? "")) deleted.set(fitId(id), when);
  }
  if (deleted.size === 0) return { present: found, deleted: [] };
  const present = found.filter((entry) => {
    const when = deleted.get(entry.claimed);
    return when === undefined || dateOf(entry) > when;
  });
  for (const entry of present) deleted.delete(externalIdOf(entry));
  return { present, deleted: [...deleted.keys()] };
}

/** Decides which of the entries that the document lacks are withdrawn, and which are still remembered. */
function settleAbsent(feed: SplitFeed, before: Fingerprint[], present: Fingerprint[], deleted: string[]) {
  const absent = () => {
    const ids = new Set(present.map(externalIdOf));
    return before.filter((entry) => !ids.has(externalIdOf(entry)));
  };
  const isBrieflyEmpty = feed.count === 0 && deleted.length === 0 && !feed.info.complete;
  if (feed.cutOff || isBrieflyEmpty) return { withdrawn: [], remembered: absent().slice(0, FEED_LIMITS.entries) };
  if (deleted.length === 0 && !feed.info.complete) return { withdrawn: [], remembered: [] };

  const withdrawn = new Set(deleted);
  const named = new Set(deleted);
  for (const entry of absent()) {
    if (entry.digest === DELETED) withdrawn.delete(entry.claimed);
    else if (feed.info.complete || named.has(entry.claimed)) withdrawn.add(externalIdOf(entry));
  }
  return { withdrawn: [...withdrawn], remembered: deleted.map((id) => fingerprintOfId(id, DELETED)) };
}
