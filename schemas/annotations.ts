// What freshet adds to its own records in a header, since consumers rely on their values' schemas as they are.
import type { Codec } from "./codec.ts";
import type { Annotations } from "./item.ts";

export const ANNOTATIONS_HEADER = "freshet.annotations";

/** No header if there are none. */
export function encodeAnnotations(codec: Codec, { extras, listing }: Annotations): Record<string, Buffer> {
  if (!extras && !listing) return {};
  const value = { extras: JSON.stringify(extras) ?? null, listing: JSON.stringify(listing) ?? null };
  return { [ANNOTATIONS_HEADER]: codec.encode("annotations", value) };
}

export async function decodeAnnotations(
  codec: Codec,
  headers: Record<string, Buffer | undefined> = {},
): Promise<Annotations> {
  const bytes = headers[ANNOTATIONS_HEADER];
  if (!bytes) return {};
  const { extras, listing } = await codec.decode("annotations", bytes);
  return { ...(extras && { extras: JSON.parse(extras) }), ...(listing && { listing: JSON.parse(listing) }) };
}
