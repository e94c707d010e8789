import { expect, test } from "vitest";
import { kafkajsSource } from "./mock-broker.ts";

const Encoder = kafkajsSource("protocol/encoder");
const { RecordBatch } = kafkajsSource("protocol/recordBatch/v0");
const record = kafkajsSource("protocol/recordBatch/record/v0")({ key: "a", value: null });

const batchOf = async (count, firstOffset, lastOffsetDelta) =>
  (await RecordBatch({ records: Array(count).fill(record), firstOffset, lastOffsetDelta })).buffer;

/** What kafkajs makes of an answer to Fetch, version 11, that has these bytes for one partition. */
async function fetched(batches) {
  // The partition, no error, three offsets, no aborted transactions, and no other replica to read from.
  const partition = new Encoder().writeBuffer(Buffer.alloc(4 + 2 + 3 * 8 + 4 + 4)).writeBytes(batches);
  const topic = new Encoder().writeString("items").writeArray([partition]);
  const answer = new Encoder().writeInt32(0).writeInt16(0).writeInt32(0).writeArray([topic]);
  const { responses } = await kafkajsSource("protocol/requests/fetch/v11/response").decode(answer.buffer);
  return responses[0].partitions[0].messages;
}

test("a batch of 200,000 records is decoded", async () => {
  expect((await fetched(await batchOf(200_000, 0, 199_999))).length).toBe(200_000);
});

test("the next offset passes what compaction removed, and not a batch that was cut short", async () => {
  const [thinned, emptied, cut] = await Promise.all([batchOf(1, 0, 4), batchOf(0, 5, 4), batchOf(2, 10, 1)]);
  const messages = await fetched(Buffer.concat([thinned, emptied, cut.subarray(0, -1)]));
  expect([messages.length, messages.next]).toEqual([1, 10]);
});
