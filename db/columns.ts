// Array parameters in PostgreSQL's binary form, which pg passes on untouched. The usual array literal must be escaped
// here and parsed there, character by character, and for a batch of items that costs more than the insert.
const OIDS = { bigint: 20, text: 25 };
const ARRAY_HEADER_BYTES = 20;
const NULL_LENGTH = -1;

/** Dimensions, a flag for nulls, the element type, the length and the lower bound. */
function writeHeader(bytes: Buffer, type: keyof typeof OIDS, length: number): number {
  return [1, 1, OIDS[type], length, 1].reduce((offset, field) => bytes.writeInt32BE(field, offset), 0);
}

export function textArray(values: readonly (string | null | undefined)[]): Buffer {
  // No UTF-16 unit takes more than three bytes, and pages that are never written are never mapped.
  const room = values.reduce((total, value) => total + 4 + 3 * (value?.length ?? 0), ARRAY_HEADER_BYTES);
  const bytes = Buffer.allocUnsafe(room);
  let end = writeHeader(bytes, "text", values.length);
  for (const value of values) {
    const length = typeof value === "string" ? bytes.write(value, end + 4) : NULL_LENGTH;
    end = bytes.writeInt32BE(length, end) + Math.max(length, 0);
  }
  return bytes.subarray(0, end);
}

export function bigintArray(values: readonly (number | null | undefined)[]): Buffer {
  const bytes = Buffer.allocUnsafe(ARRAY_HEADER_BYTES + 12 * values.length);
  let end = writeHeader(bytes, "bigint", values.length);
  for (const value of values) {
    end = bytes.writeInt32BE(typeof value === "number" ? 8 : NULL_LENGTH, end);
    if (typeof value === "number")
      end = bytes.writeUInt32BE(value >>> 0, bytes.writeInt32BE(Math.floor(value / 2 ** 32), end));
  }
  return bytes.subarray(0, end);
}

/** PostgreSQL refuses a NUL in text, and half of a surrogate pair in JSON. */
export const storableText = (text: string) => text.replaceAll("\0", "").toWellFormed();

/** An expression that writes a time as items do: ISO 8601 in UTC, in whole seconds unless a fraction is asked for. */
export const isoText = (time: string, fraction: "" | ".MS" = "") =>
  `to_char(${time} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS${fraction}"Z"')`;
