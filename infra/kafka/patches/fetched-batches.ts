// Replaces how kafkajs joins up a partition's record batches. Its own way overflows the stack on a batch of some
// 120,000 records, which blocks the partition, and loses track of offsets that compaction has removed.
import { createRequire } from "node:module";
import type { KafkaMessage } from "kafkajs";

/** With what kafkajs gives it and leaves out of its types. */
type BatchMessage = KafkaMessage & {
  isControlRecord: boolean;
  batchContext: { producerId: string; inTransaction: boolean };
};

/** What a fetch gave for one partition. `next` is the offset after its last whole batch, if there was one. */
export type FetchedMessages = BatchMessage[] & { next?: number };

// A batch begins with its first offset, and then the length of the rest.
const LENGTH_AT = 8;
const PREFIX_BYTES = 12;

const require = createRequire(import.meta.url);
const Decoder = require("kafkajs/src/protocol/decoder");
const decodeBatch = require("kafkajs/src/protocol/recordBatch/v0/decoder");

async function decodeMessages(response: { readBytes(): Buffer | null }): Promise<FetchedMessages> {
  const messages: FetchedMessages = [];
  let rest = response.readBytes() ?? Buffer.alloc(0);
  // The limit on a fetch's size can cut the last batch short.
  while (rest.length >= PREFIX_BYTES && rest.length >= PREFIX_BYTES + rest.readInt32BE(LENGTH_AT)) {
    const { records, firstOffset, lastOffsetDelta } = await decodeBatch(new Decoder(rest));
    for (const record of records) messages.push(record);
    messages.next = Number(firstOffset) + lastOffsetDelta + 1;
    rest = rest.subarray(PREFIX_BYTES + rest.readInt32BE(LENGTH_AT));
  }
  return messages;
}

// kafkajs loads the users of this module at its first fetch.
const replaced = require.resolve("kafkajs/src/protocol/requests/fetch/v4/decodeMessages");
require(replaced);
Object.assign(require.cache[replaced] ?? {}, { exports: decodeMessages });
