import type { NumberedChange } from "../../db/items/heads.ts";
import type { Change } from "../../schemas/records.ts";

/** What this process has just committed, so that its relay need not read it back. The database has all of it too. */
export interface RecentChanges {
  add(changes: NumberedChange[]): void;
  /** Gives up the unbroken run of changes that follows `seq`, if there is one, and forgets those up to `seq`. */
  takeAfter(seq: number): Change[];
  /** The lowest number held. */
  firstSeq(): number;
}

// Each is part of one fetch, so this bounds the memory held while the relay is behind or is another's.
const BATCHES_KEPT = 8;

function toChange(stored: NumberedChange): Change {
  const { entry, provenance } = stored;
  const details = entry?.details;
  const isEmpty =
    !details?.categories.length &&
    !details?.enclosures.length &&
    (details?.text ?? details?.language ?? details?.structured ?? null) === null;
  return {
    seq: stored.seq,
    change: stored.change,
    origin: provenance.origin,
    tenant: stored.tenantId,
    item_id: stored.itemId,
    source_id: stored.sourceId,
    external_id: stored.externalId,
    revision: stored.revision,
    observed_at: provenance.observed_at,
    replay: provenance.replay,
    fetched_at: stored.fetchedAt.getTime(),
    committed_at: stored.committedAt.getTime(),
    published_at: entry?.item.published_at ? Date.parse(entry.item.published_at) : null,
    snapshot: provenance.snapshot,
    item: entry?.item ?? null,
    details: isEmpty ? null : (details ?? null),
    ...(entry?.extras && { extras: entry.extras }),
    ...(stored.listing && { listing: stored.listing }),
  };
}

export function createRecentChanges(): RecentChanges {
  const byFirstSeq = new Map<number, NumberedChange[]>();
  const firstSeq = () => Math.min(...byFirstSeq.keys());
  return {
    firstSeq,
    add(changes) {
      if (changes[0]) byFirstSeq.set(changes[0].seq, changes);
      if (byFirstSeq.size > BATCHES_KEPT) byFirstSeq.delete(firstSeq());
    },
    takeAfter(seq) {
      const run: Change[] = [];
      for (let batch = byFirstSeq.get(seq + 1); batch; batch = byFirstSeq.get(seq + run.length + 1)) {
        for (const change of batch) run.push(toChange(change));
      }
      for (const first of byFirstSeq.keys()) if (first <= seq + run.length) byFirstSeq.delete(first);
      return run;
    },
  };
}
