import { isAscii, isUtf8, transcode } from "node:buffer";

/** From here on, ICU's set-up costs less than V8's decoder, which is slow on anything but ASCII. */
const LONG_TEXT = 1200;

/** The text in the first `length` bytes. */
export function decodeUtf8(bytes: Buffer, length: number): string {
  if (length < LONG_TEXT) return bytes.toString("utf8", 0, length);
  const part = bytes.subarray(0, length);
  return isAscii(part) || !isUtf8(part) ? part.toString() : transcode(part, "utf8", "utf16le").toString("utf16le");
}
