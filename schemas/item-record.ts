import { ANNOTATIONS_HEADER, decodeAnnotations, encodeAnnotations } from "./annotations.ts";
import type { Codec } from "./codec.ts";
import type { Entry, Listing } from "./item.ts";
import type { Provenance } from "./records.ts";
import type { IncomingRecord, OutgoingRecord } from "./topics.ts";

export const PROVENANCE_HEADER = "freshet.provenance";
export const DETAILS_HEADER = "freshet.details";
export const ITEM_HEADERS = [PROVENANCE_HEADER, DETAILS_HEADER, ANNOTATIONS_HEADER];

/** One record of the items topic. */
export interface ItemRecord {
  sourceId: number;
  externalId: string;
  /** Null for a withdrawal. */
  entry: Entry | null;
  provenance: Provenance;
  listing?: Listing | undefined;
}

export type DecodedItemRecord = Omit<ItemRecord, "provenance"> & { provenance: Provenance | null };

export function itemKey(sourceId: number, externalId: string): string {
  return `${sourceId}:${externalId}`;
}

export function parseItemKey(key: string | null): { sourceId: number; externalId: string } {
  const [, sourceId, externalId] = /^(\d{1,15}):(.+)$/s.exec(key ?? "") ?? [];
  if (sourceId === undefined || externalId === undefined) {
    throw new Error(`The key must be <source id>:<external id>, not ${JSON.stringify(key)}`);
  }
  return { sourceId: Number(sourceId), externalId };
}

export function encodeItemRecord(codec: Codec, record: ItemRecord): OutgoingRecord {
  const { entry } = record;
  const headers = encodeAnnotations(codec, { extras: entry?.extras, listing: record.listing });
  headers[PROVENANCE_HEADER] = codec.encode("provenance", record.provenance);
  if (entry?.details) headers[DETAILS_HEADER] = codec.encode("details", entry.details);
  return {
    key: itemKey(record.sourceId, record.externalId),
    value: entry && codec.encode("item", entry.item),
    headers,
  };
}

/** The value names the item; the key is needed only for a withdrawal, which has no value. */
export async function decodeItemRecord(codec: Codec, record: IncomingRecord): Promise<DecodedItemRecord> {
  const provenanceBytes = record.headers[PROVENANCE_HEADER];
  const provenance = provenanceBytes ? await codec.decode("provenance", provenanceBytes) : null;
  if (record.value === null) return { ...parseItemKey(record.key), entry: null, provenance };
  const item = await codec.decode("item", record.value);
  const detailsBytes = record.headers[DETAILS_HEADER];
  const details = detailsBytes ? await codec.decode("details", detailsBytes) : null;
  // An outside producer's record has no provenance, and nothing checks its annotations.
  const { extras, listing } = await decodeAnnotations(codec, provenance ? record.headers : {});
  const entry = { item, details, ...(extras && { extras }) };
  return { sourceId: item.source_id, externalId: item.external_id, entry, provenance, ...(listing && { listing }) };
}
