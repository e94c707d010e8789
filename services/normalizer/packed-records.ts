import type { OutgoingRecord } from "../../schemas/topics.ts";

/**
 * Records in one buffer, which moves between threads without a copy. Cloning them one by one would copy the whole
 * pool that each small buffer is cut from.
 */
export interface PackedRecords {
  keys: string[];
  headerNames: string[];
  /** For each record, the length of its value and then of each header; -1 where it has none. */
  lengths: Int32Array;
  bytes: ArrayBuffer;
}

export function pack(records: OutgoingRecord[], headerNames: string[]): PackedRecords {
  const parts = records.flatMap(({ value, headers }) => [value, ...headerNames.map((name) => headers?.[name])]);
  const bytes = new Uint8Array(parts.reduce((total, part) => total + (part?.length ?? 0), 0));
  let end = 0;
  for (const part of parts) {
    if (part) bytes.set(part, end);
    end += part?.length ?? 0;
  }
  return {
    keys: records.map(({ key }) => key),
    headerNames,
    lengths: Int32Array.from(parts, (part) => part?.length ?? -1),
    bytes: bytes.buffer,
  };
}

export function unpack({ keys, headerNames, lengths, bytes }: PackedRecords): OutgoingRecord[] {
  let index = 0;
  let end = 0;
  function next(): Buffer | null {
    const length = lengths[index++] ?? -1;
    if (length < 0) return null;
    end += length;
    return Buffer.from(bytes, end - length, length);
  }
  return keys.map((key) => {
    const value = next();
    const headers: Record<string, Buffer> = {};
    for (const name of headerNames) {
      const header = next();
      if (header) headers[name] = header;
    }
    return { key, value, headers };
  });
}
