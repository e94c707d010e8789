import { brotliDecompressSync, gunzipSync, inflateSync } from "node:zlib";
import type { Snapshot } from "./records.ts";

export const MAX_BODY_BYTES = 64 * 1024 * 1024;

const DECOMPRESS = { gzip: gunzipSync, deflate: inflateSync, br: brotliDecompressSync };

/** The bytes of the document that a snapshot holds. */
export function snapshotBody({ compression, body }: Pick<Snapshot, "compression" | "body">): Buffer {
  if (compression === "none") return body;
  // Feeds shrink about fivefold, so most come out in one chunk and need no joining.
  const chunkSize = Math.min(Math.max(body.length * 6, 16 * 1024), 4 * 1024 * 1024);
  return DECOMPRESS[compression](body, { chunkSize, maxOutputLength: MAX_BODY_BYTES });
}
