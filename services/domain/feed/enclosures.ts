import type { Enclosure } from "../../../schemas/item.ts";

export function enclosure(url: string | null, mediaType: string, size: string): Enclosure | null {
  // Publishers who do not know the size write 0.
  return url ? { url, media_type: mediaType || null, bytes: (/^\d{1,15}$/.test(size) && Number(size)) || null } : null;
}

/** By Media RSS's `medium` or the media type, and by the file's name only where the feed says neither. */
export function isImage({ url, media_type }: Enclosure, medium = ""): boolean {
  const declared = medium || media_type;
  return declared && declared !== "application/octet-stream"
    ? /^image/i.test(declared)
    : /\.(?:jpe?g|png|gif|webp|avif)(?:$|[?#])/i.test(url);
}

/** The address of an entry's audio, video or document. */
export const fileOf = (enclosures: Enclosure[] = []): string | undefined =>
  enclosures.find(({ media_type }) => !media_type?.startsWith("image"))?.url;

/** What stays of a file's address, whose scheme, host and query podcast hosts vary. */
export const filePath = (url: string | undefined): string | null => url?.replace(/^\w+:\/\/[^/]*|\?.*/g, "") ?? null;
