import { storableText } from "../../db/columns.ts";
import type { Reading, SourceToRead } from "../../db/sources/readings.ts";
import { HttpError } from "../../infra/http/http-error.ts";
import { messageOf } from "../../infra/runtime/errors.ts";
import type { ItemRecord } from "../../schemas/item-record.ts";
import type { Position, Provenance, Snapshot } from "../../schemas/records.ts";
import { FeedError } from "../domain/feed/feed-error.ts";
import { type FeedReading, unknownFingerprints } from "../domain/feed/index.ts";
import { readSnapshot } from "./read-snapshot.ts";

export interface PlacedSnapshot {
  snapshot: Snapshot;
  position: Position;
}

export function savedReading({ stamp, fingerprints, liveIds, caughtUp }: SourceToRead): Reading {
  const known = fingerprints ?? (liveIds && unknownFingerprints(liveIds));
  return { stamp, fingerprints: known, caughtUp, cutOff: false, feed: null, error: null };
}

function toRecords(
  sourceId: number,
  { entries, withdrawn, cutOff }: FeedReading,
  provenance: Provenance,
): ItemRecord[] {
  const records: ItemRecord[] = [
    ...entries.map((entry) => ({ sourceId, externalId: entry.item.external_id, entry, provenance })),
    ...withdrawn.map((externalId) => ({ sourceId, externalId, entry: null, provenance })),
  ];
  const last = records.at(-1);
  if (last && !cutOff) last.provenance = { ...provenance, ends_diff: true };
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
    const read = readSnapshot(snapshot, source, before.fingerprints);
    const { fingerprints, cutOff, feed } = read;
    const origin = before.caughtUp ? "live" : "backlog";
    return {
      records: toRecords(source.id, read, {
        observed_at: stamp,
        replay: 0,
        origin,
        snapshot: position,
        ends_diff: false,
        condition: "always",
      }),
      reading: { stamp, fingerprints, caughtUp: before.caughtUp || !cutOff, cutOff, feed, error: null },
    };
  } catch (error) {
    const isFault = !(error instanceof FeedError || error instanceof HttpError);
    return { records: [], reading: { ...before, stamp, error: storableText(messageOf(error)) }, isFault };
  }
}
