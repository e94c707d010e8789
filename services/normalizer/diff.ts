import { storableText } from "../../db/columns.ts";
import type { Reading, SourceToRead } from "../../db/sources/readings.ts";
import { HttpError } from "../../infra/http/http-error.ts";
import { messageOf } from "../../infra/runtime/errors.ts";
import type { ItemRecord } from "../../schemas/item-record.ts";
import type { Position, Provenance, Snapshot } from "../../schemas/records.ts";
import type { History, Standing } from "../domain/feed/backlog.ts";
import { FeedError } from "../domain/feed/feed-error.ts";
import { type FeedReading, storedFingerprints } from "../domain/feed/index.ts";
import { readSnapshot } from "./read-snapshot.ts";

export interface PlacedSnapshot {
  snapshot: Snapshot;
  position: Position;
}

export function savedReading({ stamp, fingerprints, caughtUp, readdressed }: SourceToRead): Reading {
  return {
    stamp,
    fingerprints,
    caughtUp,
    readdressed,
    cutOff: false,
    unsettled: false,
    hasMapped: false,
    feed: null,
    error: null,
  };
}

function standingOf({ caughtUp, readdressed, fingerprints }: Reading): Standing {
  if (caughtUp) return readdressed ? "readdressed" : "caught_up";
  return fingerprints ? "cut_off" : "unread";
}

function toRecords(sourceId: number, read: FeedReading, history: History, provenance: Provenance): ItemRecord[] {
  const { entries, withdrawn, cutOff } = read;
  const [arrivals, backlog] = [read.arrivals(history), { ...provenance, origin: "backlog" as const }];
  const ofWithdrawals = history.standing === "caught_up" ? provenance : backlog;
  const records: ItemRecord[] = [
    ...entries.map((entry, index) => ({
      sourceId,
      externalId: entry.item.external_id,
      entry,
      provenance: arrivals[index]?.isNews ? provenance : backlog,
      listing: arrivals[index]?.listing,
    })),
    ...withdrawn.map((externalId) => ({ sourceId, externalId, entry: null, provenance: ofWithdrawals })),
  ];
  const last = records.at(-1);
  if (last && !cutOff) last.provenance = { ...last.provenance, ends_diff: true };
  return records;
}

/** What one snapshot changes, and what to remember afterwards. Undefined if a newer snapshot has overtaken it. */
export function diffSnapshot(
  { snapshot, position }: PlacedSnapshot,
  source: SourceToRead,
  before: Reading,
): { records: ItemRecord[]; reading: Reading; isFault?: boolean } | undefined {
  const stamp = snapshot.observed_at;
  if (stamp < before.stamp) return undefined;
  try {
    // The stored items stand in for the fingerprints only until a document has been read.
    const stored = before.fingerprints === source.fingerprints ? source.storedItems : null;
    const read = readSnapshot(
      snapshot,
      source,
      stored ? storedFingerprints(stored, before.fingerprints) : before.fingerprints,
    );
    const { fingerprints, cutOff, feed, isUnsettled: unsettled } = read;
    const history = { standing: standingOf(before), addedAt: source.addedAt };
    const hasMapped = before.hasMapped || feed.unsteady_ids;
    const caughtUp = before.caughtUp || !cutOff;
    return {
      records: toRecords(source.id, read, history, {
        observed_at: stamp,
        replay: 0,
        origin: "live",
        snapshot: position,
        ends_diff: false,
        condition: "always",
      }),
      reading: { stamp, fingerprints, caughtUp, readdressed: false, cutOff, unsettled, hasMapped, feed, error: null },
    };
  } catch (error) {
    const isFault = !(error instanceof FeedError || error instanceof HttpError);
    return { records: [], reading: { ...before, stamp, error: storableText(messageOf(error)) }, isFault };
  }
}
