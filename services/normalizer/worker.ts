import { Piscina } from "piscina";
import type { NewGap } from "../../db/sources/gaps.ts";
import type { Reading, SourceToRead } from "../../db/sources/readings.ts";
import { builtInRegistry, createCodec, type SchemaIds } from "../../schemas/codec.ts";
import { encodeItemRecord, ITEM_HEADERS } from "../../schemas/item-record.ts";
import { type OutgoingRecord, payloadBytes } from "../../schemas/topics.ts";
import { diffSnapshot, type PlacedSnapshot, savedReading } from "./diff.ts";
import { type PackedRecords, pack } from "./packed-records.ts";

export interface DiffTask {
  snapshots: PlacedSnapshot[];
  sources: SourceToRead[];
}

export interface DiffResult {
  /** How many of the snapshots were dealt with. The rest are for another task. */
  done: number;
  records: PackedRecords;
  readings: Map<number, Reading>;
  gaps: NewGap[];
  /** Why a snapshot is no feed, by its place among the task's. */
  failures: Map<number, { error: string; isFault: boolean }>;
}

// A few small compressed snapshots can hold gigabytes of entries.
const OUTPUT_BYTES = 4_000_000;

const codec = createCodec({ ...builtInRegistry, ids: Piscina.workerData as SchemaIds });

export default function diffSnapshots({ snapshots, sources }: DiffTask): unknown {
  const sourcesById = new Map(sources.map((source) => [source.id, source]));
  const readings = new Map<number, Reading>();
  const failures: DiffResult["failures"] = new Map();
  const gaps: NewGap[] = [];
  const records: OutgoingRecord[] = [];
  let [done, bytes] = [0, 0];

  for (const placed of snapshots) {
    if (bytes > OUTPUT_BYTES) break;
    done++;
    const source = sourcesById.get(placed.snapshot.source_id);
    const diff = source && diffSnapshot(placed, source, readings.get(source.id) ?? savedReading(source));
    if (!diff) continue;
    if (diff.reading) readings.set(source.id, diff.reading);
    if (diff.gap) gaps.push(diff.gap);
    if (diff.failure) failures.set(done - 1, diff.failure);
    for (const record of diff.records) {
      const encoded = encodeItemRecord(codec, record);
      records.push(encoded);
      bytes += payloadBytes(encoded);
    }
  }

  const result: DiffResult = { done, records: pack(records, ITEM_HEADERS), readings, gaps, failures };
  return Piscina.move({ [Piscina.transferableSymbol]: [result.records.bytes], [Piscina.valueSymbol]: result } as never);
}
