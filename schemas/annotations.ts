// What freshet adds to its own records as JSON in headers, beside their Avro schemas, which consumers rely on as they are.
import type { Extras, Listing } from "./item.ts";

export interface Annotations {
  extras?: Extras | undefined;
  listing?: Listing | undefined;
}

const HEADERS = { extras: "freshet.extras", listing: "freshet.listing" } as const;
const NAMES = Object.keys(HEADERS) as (keyof Annotations)[];

export const ANNOTATION_HEADERS = Object.values(HEADERS);

/** No header for what is missing. */
export function encodeAnnotations(given: Annotations): Record<string, Buffer> {
  const headers: Record<string, Buffer> = {};
  for (const name of NAMES) if (given[name]) headers[HEADERS[name]] = Buffer.from(JSON.stringify(given[name]));
  return headers;
}

export function decodeAnnotations(headers: Record<string, Buffer | undefined> = {}): Annotations {
  const annotations: Annotations = {};
  for (const name of NAMES) {
    const bytes = headers[HEADERS[name]];
    if (bytes) annotations[name] = JSON.parse(bytes.toString());
  }
  return annotations;
}
