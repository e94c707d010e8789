// kafkajs's codec plug-ins, for reading. Each library is loaded by the first batch that needs it.
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import kafkajs from "kafkajs";

/** What one batch may expand to. Producers' batches are about 1 MB by default. */
export const MAX_EXPANDED_BYTES = 64_000_000;

/** The batch's own fault, unlike a library that fails to load. */
export class UnreadableBatch extends Error {}

type Expand = (bytes: Buffer) => Buffer | Promise<Buffer>;

function checkSize(bytes: number): void {
  if (bytes > MAX_EXPANDED_BYTES) throw new RangeError("It is too large");
}

const JAVA_SNAPPY = { magic: Buffer.from("\x82SNAPPY\0", "latin1"), headerBytes: 16 };

/** Java's clients write a header and then blocks, each after its length. librdkafka writes one bare block. */
function snappyBlocks(bytes: Buffer): Buffer[] {
  if (!bytes.subarray(0, JAVA_SNAPPY.magic.length).equals(JAVA_SNAPPY.magic)) return [bytes];
  const blocks: Buffer[] = [];
  for (let at = JAVA_SNAPPY.headerBytes; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return blocks;
}

/** A block begins with its expanded size, as a varint. */
function snappySize(block: Buffer): number {
  const digits = block.subarray(0, block.subarray(0, 5).findIndex((byte) => byte < 0x80) + 1);
  return digits.reduceRight((size, byte) => size * 0x80 + (byte & 0x7f), 0);
}

const LZ4 = { blockChecksums: 0x10, contentSize: 0x08, contentChecksum: 0x04, greatestRatio: 255 };

/** A batch's one frame. The library takes no limit, so the blocks' headers must show that it cannot pass ours. */
function boundedLz4Frame(bytes: Buffer): Buffer {
  const flags = bytes.readUInt8(4);
  const blockLimit = 2 ** (8 + 2 * ((bytes.readUInt8(5) >> 4) & 7));
  let [at, most] = [flags & LZ4.contentSize ? 15 : 7, 0];
  while (bytes.readUInt32LE(at) !== 0) {
    const length = bytes.readUInt32LE(at) & 0x7fffffff;
    most += Math.min(length * LZ4.greatestRatio, blockLimit);
    at += 4 + length + (flags & LZ4.blockChecksums ? 4 : 0);
  }
  checkSize(most);
  return bytes.subarray(0, at + (flags & LZ4.contentChecksum ? 8 : 4));
}

const LOADERS: Record<"GZIP" | "Snappy" | "LZ4" | "ZSTD", () => Promise<Expand>> = {
  GZIP: async () => (bytes) => promisify(gunzip)(bytes, { maxOutputLength: MAX_EXPANDED_BYTES }),
  async Snappy() {
    const { uncompressSync } = await import("snappy");
    return (bytes) => {
      const blocks = snappyBlocks(bytes);
      checkSize(blocks.reduce((total, block) => total + snappySize(block), 0));
      return Buffer.concat(blocks.map((block) => uncompressSync(block) as Buffer));
    };
  },
  async LZ4() {
    const { decompressFrame } = await import("lz4-napi");
    return (bytes) => decompressFrame(boundedLz4Frame(bytes));
  },
  async ZSTD() {
    const { unzstd } = await import("../runtime/zstd.ts");
    return (bytes) => unzstd(bytes, MAX_EXPANDED_BYTES);
  },
};

for (const name of Object.keys(LOADERS) as (keyof typeof LOADERS)[]) {
  const type = kafkajs.CompressionTypes[name];
  const builtIn = kafkajs.CompressionCodecs[type];
  let loading: Promise<Expand> | undefined;
  async function decompress(bytes: Buffer): Promise<Buffer> {
    loading ??= LOADERS[name]();
    const expand = await loading;
    try {
      return await expand(bytes);
    } catch (cause) {
      const fault = `its ${name.toLowerCase()} data is damaged, or expands to over ${MAX_EXPANDED_BYTES / 1e6} MB`;
      throw new UnreadableBatch(fault, { cause });
    }
  }
  kafkajs.CompressionCodecs[type] = () => ({ compress: (data: unknown) => builtIn().compress(data), decompress });
}
