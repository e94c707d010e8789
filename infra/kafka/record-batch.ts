// Kafka's record batch, version 2, outside any transaction. patches/produce-request.ts sends it.
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { crc32c } from "@node-rs/crc32";
import type { OutgoingRecord } from "../../schemas/topics.ts";

export const BATCH_HEADER_BYTES = 61;
export const BATCH_AT = {
  length: 8,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producer: 43,
  count: 57,
};

const GZIP = 1;

const zigzag = (value: number) => ((value << 1) ^ (value >> 31)) >>> 0;
const varintSize = (value: number) => Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);
const fieldSize = (length: number) => varintSize(length) + Math.max(length, 0);

function bodySize({ key, value, headers = {} }: OutgoingRecord, offsetDelta: number): number {
  let [size, count] = [fieldSize(Buffer.byteLength(key)) + fieldSize(value?.length ?? -1), 0];
  for (const name in headers) {
    size += fieldSize(Buffer.byteLength(name)) + fieldSize(headers[name]?.length ?? -1);
    count++;
  }
  // The attributes and the timestamp's delta are one zero byte each.
  return 2 + varintSize(offsetDelta) + size + varintSize(count);
}

const batchSize = (bodySizes: number[]) =>
  bodySizes.reduce((total, size) => total + fieldSize(size), BATCH_HEADER_BYTES);

/** The bytes of a batch that holds only this record. */
export const sizeAlone = (record: OutgoingRecord) => batchSize([bodySize(record, 0)]);

export function recordBatch(records: OutgoingRecord[], timestamp: number): Buffer {
  const sizes = records.map(bodySize);
  const batch = Buffer.allocUnsafe(batchSize(sizes));
  let end = BATCH_HEADER_BYTES;

  function writeVarint(value: number): void {
    let rest = zigzag(value);
    for (; rest > 0x7f; rest >>>= 7) batch[end++] = (rest & 0x7f) | 0x80;
    batch[end++] = rest;
  }
  function writeText(text: string): void {
    writeVarint(Buffer.byteLength(text));
    end += batch.write(text, end);
  }
  function writeBytes(bytes: Buffer | null | undefined): void {
    writeVarint(bytes?.length ?? -1);
    if (bytes) batch.set(bytes, end);
    end += bytes?.length ?? 0;
  }

  records.forEach(({ key, value, headers = {} }, offsetDelta) => {
    writeVarint(sizes[offsetDelta] ?? 0);
    end = batch.writeInt16BE(0, end);
    writeVarint(offsetDelta);
    writeText(key);
    writeBytes(value);
    const names = Object.keys(headers);
    writeVarint(names.length);
    for (const name of names) {
      writeText(name);
      writeBytes(headers[name]);
    }
  });

  batch.fill(0, 0, BATCH_AT.producer);
  // The producer's id, epoch and sequence are all -1, for a producer that is not idempotent.
  batch.fill(0xff, BATCH_AT.producer, BATCH_AT.count);
  batch.writeInt8(2, BATCH_AT.magic);
  batch.writeInt32BE(records.length - 1, BATCH_AT.lastOffsetDelta);
  batch.writeBigInt64BE(BigInt(timestamp), BATCH_AT.firstTimestamp);
  batch.writeBigInt64BE(BigInt(timestamp), BATCH_AT.maxTimestamp);
  batch.writeInt32BE(records.length, BATCH_AT.count);
  return sealed(batch);
}

function sealed(batch: Buffer): Buffer {
  batch.writeInt32BE(batch.length - BATCH_AT.length - 4, BATCH_AT.length);
  batch.writeUInt32BE(crc32c(batch.subarray(BATCH_AT.attributes)), BATCH_AT.crc);
  return batch;
}

/** A broker's limit is on a batch as it is stored, and gzip is the one codec that every client reads. */
export async function gzipped(batch: Buffer): Promise<Buffer> {
  const records = await promisify(gzip)(batch.subarray(BATCH_HEADER_BYTES));
  const compressed = Buffer.concat([batch.subarray(0, BATCH_HEADER_BYTES), records]);
  compressed.writeInt16BE(GZIP, BATCH_AT.attributes);
  return sealed(compressed);
}
