const TEXT_OID = 25;
const ARRAY_HEADER_BYTES = 20;

/**
 * A `text[]` parameter in PostgreSQL's binary form, which pg passes on untouched. The usual array literal must be
 * escaped here and parsed there, character by character, and for long text that costs more than the insert.
 */
export function textArray(values: readonly (string | null | undefined)[]): Buffer {
  // No UTF-16 unit takes more than three bytes, and pages that are never written are never mapped.
  const room = values.reduce((total, value) => total + 4 + 3 * (value?.length ?? 0), ARRAY_HEADER_BYTES);
  const bytes = Buffer.allocUnsafe(room);
  // Dimensions, a flag for nulls, the element type, the length and the lower bound.
  let end = [1, 1, TEXT_OID, values.length, 1].reduce((offset, field) => bytes.writeInt32BE(field, offset), 0);
  for (const value of values) {
    const length = typeof value === "string" ? bytes.write(value, end + 4) : -1;
    end = bytes.writeInt32BE(length, end) + Math.max(length, 0);
  }
  return bytes.subarray(0, end);
}
