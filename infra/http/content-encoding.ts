import { brotliDecompressSync, constants, gunzipSync, inflateRawSync, inflateSync } from "node:zlib";
import { HttpError } from "./http-error.ts";

export const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;

export type ContentEncoding = "identity" | "gzip" | "deflate" | "br";

const GZIP_HEADER_BYTES = 10;
const GZIP_FLAGS_AT = 3;
const SMALLEST_GZIP_BYTES = 18;
const isGzip = (body: Uint8Array) => body[0] === 0x1f && body[1] === 0x8b;
export const isZstd = (body: Buffer) => body.length > 4 && body.readUInt32LE(0) === 0xfd2fb528;
const hasZlibHeader = ([first = 0, second = 0]: Uint8Array) => (first & 15) === 8 && (first * 256 + second) % 31 === 0;

/** How a body is really encoded. Servers label plain text as gzip, and serve .gz files with no label. */
export function encodingOf(body: Uint8Array, label: string | null | undefined): ContentEncoding {
  if (isGzip(body)) return "gzip";
  const name = label?.trim().toLowerCase();
  return body.length > 0 && (name === "br" || name === "deflate") ? name : "identity";
}

/** The bytes that say what a body holds: a gzip header carries the time of compression, which is no change. */
export const withoutGzipHeader = (body: Uint8Array) => (isGzip(body) ? body.subarray(GZIP_HEADER_BYTES) : body);

export function tooLarge(maxBytes: number): HttpError {
  const limit = maxBytes >= 2 ** 20 ? `${Math.round(maxBytes / 2 ** 20)} MiB` : `${maxBytes} bytes`;
  return new HttpError("too_large", `The document is larger than the limit of ${limit}`, true);
}

function decompress(body: Buffer, encoding: ContentEncoding, maxOutputLength: number): Buffer {
  if (encoding === "br") return brotliDecompressSync(body, { maxOutputLength });
  // Z_SYNC_FLUSH tolerates a missing trailer. The feed reader tells whether the document itself is cut off.
  const options = { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH };
  if (encoding === "deflate") return hasZlibHeader(body) ? inflateSync(body, options) : inflateRawSync(body, options);
  // The trailer states the size, so the output can be written in one piece. It is a hint and is bounded.
  const stated = body.length >= SMALLEST_GZIP_BYTES ? body.readUInt32LE(body.length - 4) : 0;
  const chunkSize = Math.max(1024, Math.min(stated + 1, body.length * 32, maxOutputLength));
  try {
    return gunzipSync(body, { ...options, chunkSize });
  } catch (error) {
    // Page caches append a comment to the finished stream, which zlib takes for a second one.
    const endsInJunk = (error as Error).message === "incorrect header check" && body[GZIP_FLAGS_AT] === 0;
    if (!endsInJunk) throw error;
    return inflateRawSync(withoutGzipHeader(body), options);
  }
}

/** Decompresses a body as it came over the wire. Throws an HttpError if it is damaged or expands past `maxBytes`. */
export function decodeBody(wire: Uint8Array, label: string | null | undefined, maxBytes = MAX_DOCUMENT_BYTES): Buffer {
  const body = Buffer.from(wire.buffer, wire.byteOffset, wire.byteLength);
  const encoding = encodingOf(body, label);
  if (encoding === "identity") return body;
  try {
    const decoded = decompress(body, encoding, maxBytes);
    // A .gz file that the server compressed once more.
    return isGzip(decoded) ? decompress(decoded, "gzip", maxBytes) : decoded;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(maxBytes);
    throw new HttpError("bad_encoding", `The answer is labelled ${encoding} but cannot be decompressed`, true);
  }
}

/** What the first bytes of a body decompress to, which is nothing if they are damaged. */
export function peekBody(wire: Buffer, encoding: ContentEncoding, bytes = 4096): Buffer {
  const [start, maxOutputLength] = [wire.subarray(0, bytes), 4 * 2 ** 20];
  try {
    if (encoding !== "br") return decodeBody(start, encoding, maxOutputLength);
    return decodeBody(
      brotliDecompressSync(start, { maxOutputLength, finishFlush: constants.BROTLI_OPERATION_FLUSH }),
      null,
      maxOutputLength,
    );
  } catch {
    return Buffer.alloc(0);
  }
}
