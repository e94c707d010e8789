// What freshet adds to its own records beside their Avro schemas, which consumers rely on as they are.
import type { Extras, Listing } from "./item.ts";

export const EXTRAS_HEADER = "freshet.extras";
export const LISTING_HEADER = "freshet.listing";

interface JsonHeaders {
  [EXTRAS_HEADER]: Extras;
  [LISTING_HEADER]: Listing;
}

/** No header for a value that is missing. */
export function jsonHeader<Name extends keyof JsonHeaders>(name: Name, value: JsonHeaders[Name] | undefined) {
  return value && { [name]: Buffer.from(JSON.stringify(value)) };
}

export function readJsonHeader<Name extends keyof JsonHeaders>(
  headers: Record<string, Buffer | undefined> | undefined,
  name: Name,
): JsonHeaders[Name] | undefined {
  const bytes = headers?.[name];
  return bytes && JSON.parse(bytes.toString());
}

/** A decoded change, with the extras that came in its record's header. */
export function withExtras<Decoded extends object>(
  change: Decoded,
  headers: Record<string, Buffer | undefined> | undefined,
) {
  const extras = readJsonHeader(headers, EXTRAS_HEADER);
  return extras ? Object.assign(change, { extras }) : change;
}
