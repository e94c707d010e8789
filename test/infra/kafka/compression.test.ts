import { gzipSync } from "node:zlib";
import fc from "fast-check";
import kafkajs from "kafkajs";
import { compressFrameSync } from "lz4-napi";
import { compressSync } from "snappy";
import { expect, test } from "vitest";
import { MAX_EXPANDED_BYTES, UnreadableBatch } from "../../../infra/kafka/compression.ts";

function bigEndian(number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes;
}

const inBlocks = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) => bytes.subarray(n * size, (n + 1) * size));

function javaSnappy(bytes) {
  const blocks = inBlocks(bytes, 32_768).map((block) => compressSync(block));
  const header = [Buffer.from("\x82SNAPPY\0", "latin1"), bigEndian(1), bigEndian(1)];
  return Buffer.concat([...header, ...blocks.flatMap((block) => [bigEndian(block.length), block])]);
}

/** A frame of raw and run-length blocks that does not state its size, as a streaming producer's does not. */
function zstd(bytes) {
  const blocks = inBlocks(bytes, 131_072).flatMap((block, index, all) => {
    const isRun = block.equals(Buffer.alloc(block.length, block[0]));
    const header = Buffer.alloc(3);
    header.writeUIntLE((block.length << 3) | (isRun ? 2 : 0) | (index === all.length - 1 ? 1 : 0), 0, 3);
    return [header, isRun ? block.subarray(0, 1) : block];
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58]), ...blocks]);
}

test.each([
  ["GZIP", "gzip", (bytes) => gzipSync(bytes, { level: 1 })],
  ["Snappy", "a bare block", (bytes) => compressSync(bytes)],
  ["Snappy", "Java's blocks", javaSnappy],
  ["LZ4", "a frame", (bytes) => compressFrameSync(bytes)],
  ["LZ4", "checksums", (bytes) => compressFrameSync(bytes, { contentChecksum: true, blockChecksums: true })],
  ["ZSTD", "a frame", zstd],
])("%s (%s) is read, unless it is cut short or expands too far", async (codec, _form, compress) => {
  const { decompress } = kafkajs.CompressionCodecs[kafkajs.CompressionTypes[codec]]();
  await expect(decompress(compress(Buffer.alloc(MAX_EXPANDED_BYTES + 1)))).rejects.toBeInstanceOf(UnreadableBatch);
  const samples = fc.tuple(fc.uint8Array({ minLength: 1 }), fc.integer({ min: 100, max: 300_000 }));
  for (const [pattern, size] of fc.sample(samples, { seed: 5, numRuns: 10 })) {
    const bytes = Buffer.alloc(size, pattern);
    expect(bytes.equals(await decompress(compress(bytes)))).toBe(true);
    await expect(decompress(compress(bytes).subarray(0, -9))).rejects.toBeInstanceOf(UnreadableBatch);
  }
});
