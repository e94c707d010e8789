// Node 20 has no zstd. This is the reference decoder, as WebAssembly.
import { ZSTDDecoder } from "zstddec";

const decoder = new ZSTDDecoder();
await decoder.init();

/** Throws a RangeError if the bytes are damaged or hold more than `maxBytes`: the decoder does not say which. */
export function unzstd(bytes: Uint8Array, maxBytes: number): Buffer {
  const plain = decoder.decode(bytes, maxBytes);
  if (plain.length === 0) throw new RangeError(`The zstd data is empty, damaged, or larger than ${maxBytes} bytes`);
  return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
}
