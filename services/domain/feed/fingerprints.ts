import { hash } from "node:crypto";
import { type MarkLevel, markedId, VARIANT_LENGTH } from "./ids.ts";

/** What is remembered of one entry between two readings. */
export interface Fingerprint {
  /** A hash of the entry's bytes, or `UNKNOWN`, or `DELETED`. */
  digest: string;
  claimed: string;
  variant: string;
  level: MarkLevel;
}

export interface Fingerprints {
  /** A hash of all that the entries depend on besides their own bytes. */
  context: string;
  /** The time of the last document in this context, for a state feed. */
  takenAt?: number | null;
  entries: Fingerprint[];
}

const DIGEST_LENGTH = 12;
const ENTRIES_PER_PART = 1000;
/** Matches no entry, so the entry is read again, and can still be withdrawn. */
export const UNKNOWN = "?".repeat(DIGEST_LENGTH);
/** A tombstone that has been acted on. */
export const DELETED = "-".repeat(DIGEST_LENGTH);
export const NO_VARIANT = "?".repeat(VARIANT_LENGTH);

export const digestOf = (content: Uint8Array | string) => hash("sha256", content, "base64").slice(0, DIGEST_LENGTH);

export const externalIdOf = ({ claimed, variant, level }: Fingerprint) => markedId(claimed, variant, level);

export const fingerprintOfId = (id: string, digest: string): Fingerprint => ({
  digest,
  claimed: id,
  variant: NO_VARIANT,
  level: 0,
});

/** Fingerprints for stored items whose entries were never seen: all are read again, and absent ones can be withdrawn. */
export function unknownFingerprints(externalIds: string[]): Uint8Array {
  return encodeFingerprints({ context: UNKNOWN, entries: externalIds.map((id) => fingerprintOfId(id, UNKNOWN)) });
}

// The encoding is UTF-8: the context and any time, then for each entry a NUL (which no id holds), its fixed-width fields
// and its id.

export function encodeFingerprints({ context, takenAt, entries }: Fingerprints): Uint8Array {
  const parts = [Buffer.from(context + (takenAt ?? ""))];
  // One string for a very large feed would take many times its length in memory while it is being joined.
  for (let start = 0; start < entries.length; start += ENTRIES_PER_PART) {
    let text = "";
    for (const { digest, variant, level, claimed } of entries.slice(start, start + ENTRIES_PER_PART)) {
      text += `\0${digest}${variant}${level}${claimed}`;
    }
    parts.push(Buffer.from(text));
  }
  return new Uint8Array(Buffer.concat(parts));
}

export function decodeFingerprints(bytes: Uint8Array | null | undefined): Fingerprints {
  if (!bytes) return { context: UNKNOWN, entries: [] };
  const records = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString().split("\0");
  const levelAt = DIGEST_LENGTH + VARIANT_LENGTH;
  const entries = records.slice(1).map((record) => ({
    digest: record.slice(0, DIGEST_LENGTH),
    claimed: record.slice(levelAt + 1),
    variant: record.slice(DIGEST_LENGTH, levelAt),
    level: Number(record[levelAt]) as MarkLevel,
  }));
  const [head = UNKNOWN] = records;
  const takenAt = head.length > DIGEST_LENGTH ? Number(head.slice(DIGEST_LENGTH)) : null;
  return { context: head.slice(0, DIGEST_LENGTH), takenAt, entries };
}
