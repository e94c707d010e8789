// Kafka's record batch, version 2, uncompressed and outside any transaction. patches/produce-request.ts sends it.
import { crc32c } from "@node-rs/crc32";
import type { OutgoingRecord } from "../../schemas/topics.ts";

const HEADER_BYTES = 61;
const AT = {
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

const batchSize = (bodySizes: number[]) => bodySizes.reduce((total, size) => total + fieldSize(size), HEADER_BYTES);

/** The bytes of a batch that holds only this record. */
export const sizeAlone = (record: OutgoingRecord) => batchSize([bodySize(record, 0)]);

export function recordBatch(records: OutgoingRecord[], timestamp: number): Buffer {
  const sizes = records.map(bodySize);
  const batch = Buffer.allocUnsafe(batchSize(sizes));
  let end = HEADER_BYTES;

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

  batch.fill(0, 0, AT.producer);
  // The producer's id, epoch and sequence are all -1, for a producer that is not idempotent.
  batch.fill(0xff, AT.producer, AT.count);
  batch.writeInt32BE(batch.length - AT.length - 4, AT.length);
  batch.writeInt8(2, AT.magic);
  batch.writeInt32BE(records.length - 1, AT.lastOffsetDelta);
  batch.writeBigInt64BE(BigInt(timestamp), AT.firstTimestamp);
  batch.writeBigInt64BE(BigInt(timestamp), AT.maxTimestamp);
  batch.writeInt32BE(records.length, AT.count);
  batch.writeUInt32BE(crc32c(batch.subarray(AT.attributes)), AT.crc);
  return batch;
}
