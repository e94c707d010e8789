// Replaces how kafkajs joins up a partition's record batches. Its own way overflows the stack on a batch of some
// 120,000 records, which blocks the partition, and loses track of offsets that compaction has removed. It also expands
// any number of compressed batches at once, and fails the whole fetch for one that it cannot expand.
import { createRequire } from "node:module";
import type { KafkaMessage } from "kafkajs";
import { unreadable } from "../../../schemas/unreadable-record.ts";
import { UnreadableBatch } from "../compression.ts";
import { BATCH_AT, BATCH_HEADER_BYTES } from "../record-batch.ts";

/** With what kafkajs gives it and leaves out of its types. */
type BatchMessage = KafkaMessage & {
  isControlRecord: boolean;
  batchContext: { producerId: string; inTransaction: boolean };
};

/** What a fetch gave for one partition. `next` is the offset after its last whole batch, if there was one. */
export type FetchedMessages = BatchMessage[] & { next?: number };

interface Batch {
  records: BatchMessage[];
  firstOffset: string;
  lastOffsetDelta: number;
}

// A batch begins with its first offset, and then the length of the rest.
const PREFIX_BYTES = BATCH_AT.length + 4;
const CODEC_BITS = 0x07;
const MAX_COMPRESSED_RECORDS = 500_000;
/** Once an answer's compressed batches have grown to this, its others are left for the next fetch. */
const ANSWER_BYTES = 32_000_000;
const RECORD_OBJECT_BYTES = 200;

const require = createRequire(import.meta.url);
const Decoder = require("kafkajs/src/protocol/decoder");
const decodeBatch = require("kafkajs/src/protocol/recordBatch/v0/decoder");

const expandedBytes = new WeakMap<object, number>();

/** One unreadable record, at the batch's first offset, stands for all of its records. */
async function unreadableBatch(bytes: Buffer, fault: string): Promise<Batch> {
  const count = bytes.readInt32BE(BATCH_AT.count);
  const emptied = Buffer.from(bytes.subarray(0, BATCH_HEADER_BYTES)).fill(0, BATCH_AT.count);
  emptied.writeInt32BE(BATCH_HEADER_BYTES - PREFIX_BYTES, BATCH_AT.length);
  const batch = await decodeBatch(new Decoder(emptied));
  const place = { key: null, offset: batch.firstOffset, timestamp: batch.maxTimestamp, batchContext: batch };
  return { ...batch, records: [{ ...place, ...unreadable(`A batch of ${count} records cannot be read: ${fault}`) }] };
}

async function expand(bytes: Buffer, answer: object): Promise<Batch> {
  if (bytes.readInt32BE(BATCH_AT.count) > MAX_COMPRESSED_RECORDS) {
    return unreadableBatch(bytes, `the limit is ${MAX_COMPRESSED_RECORDS}`);
  }
  const batch: Batch = await decodeBatch(new Decoder(bytes)).catch((error: unknown) =>
    error instanceof UnreadableBatch ? unreadableBatch(bytes, error.message) : Promise.reject(error),
  );
  let total = expandedBytes.get(answer) ?? 0;
  for (const { key, value, headers = {} } of batch.records) {
    total += RECORD_OBJECT_BYTES;
    for (const part of [key, value, ...Object.values(headers).flat()]) total += part?.length ?? 0;
  }
  expandedBytes.set(answer, total);
  return batch;
}

async function decodeMessages(answer: { readBytes(): Buffer | null }): Promise<FetchedMessages> {
  const messages: FetchedMessages = [];
  let rest = answer.readBytes() ?? Buffer.alloc(0);
  // The limit on a fetch's size can cut the last batch short.
  while (rest.length >= PREFIX_BYTES && rest.length >= PREFIX_BYTES + rest.readInt32BE(BATCH_AT.length)) {
    if ((expandedBytes.get(answer) ?? 0) > ANSWER_BYTES) break;
    const isCompressed = rest.readInt16BE(BATCH_AT.attributes) & CODEC_BITS;
    const batch: Batch = await (isCompressed ? expand(rest, answer) : decodeBatch(new Decoder(rest)));
    for (const record of batch.records) messages.push(record);
    messages.next = Number(batch.firstOffset) + batch.lastOffsetDelta + 1;
    rest = rest.subarray(PREFIX_BYTES + rest.readInt32BE(BATCH_AT.length));
  }
  return messages;
}

// kafkajs loads the users of this module at its first fetch.
const replaced = require.resolve("kafkajs/src/protocol/requests/fetch/v4/decodeMessages");
require(replaced);
Object.assign(require.cache[replaced] ?? {}, { exports: decodeMessages });
