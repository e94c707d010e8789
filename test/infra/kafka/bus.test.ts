import fc from "fast-check";
import kafkajs from "kafkajs";
import { afterEach, beforeEach, expect, test } from "vitest";
import { MAX_WHOLE_BYTES } from "../../../schemas/large-record.ts";
import { runCli } from "../../support/cli.ts";
import { readTopic, startPipeline } from "../../support/pipeline.ts";

let pipeline;
beforeEach(async () => {
  pipeline = await startPipeline({ services: [] });
});
afterEach(() => pipeline.stop());

test("a send that is larger than a request is split, in order, with one source in one partition", async () => {
  const sizes = [3e6, 10, 7.9e6, 1e6, 1.5e6, 10];
  await pipeline.bus.send(
    "items",
    sizes.map((size, index) => ({ key: `3:${index}`, value: Buffer.alloc(size) })),
  );
  const records = await readTopic(pipeline.bus, "items");
  expect(records.map(({ partition, value }) => [partition, value.length])).toEqual(sizes.map((size) => [1, size]));
});

test("a record over the limit is the record's fault, and the next send works", async () => {
  const send = (bytes) => pipeline.bus.send("items", [{ key: "1:a", value: Buffer.alloc(bytes) }]);
  await expect(send(MAX_WHOLE_BYTES + 1)).rejects.toMatchObject({
    name: "Error",
    message: expect.stringContaining("refused the record"),
  });
  await send(1);
  expect(await readTopic(pipeline.bus, "items")).toHaveLength(1);
});

test("a record over the limit fails only its own send, and none of that is written", async () => {
  const record = (key, bytes = 1) => ({ key, value: Buffer.alloc(bytes) });
  const sends = [[record("1:with"), record("1:large", MAX_WHOLE_BYTES + 1)], [record("1:other")]];
  const outcomes = await Promise.allSettled(sends.map((records) => pipeline.bus.send("items", records)));
  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  expect((await readTopic(pipeline.bus, "items")).map(({ key }) => key)).toEqual(["1:other"]);
});

test("a key that names no source, as a retried dead letter's may, goes to the first partition", async () => {
  const keys = ["", "-1:a", `${"9".repeat(400)}:a`];
  await pipeline.bus.send(
    "items",
    keys.map((key) => ({ key, value: null })),
  );
  expect(await readTopic(pipeline.bus, "items")).toMatchObject(keys.map((key) => ({ key, partition: 0 })));
});

test("a stage whose unread records were deleted stops and says why, each time it starts", async () => {
  const { bus, env } = pipeline;
  await bus.send(
    "items",
    [1, 2, 3].map((id) => ({ key: `2:${id}`, value: null })),
  );
  const admin = new kafkajs.Kafka({ brokers: [env.KAFKA_BROKERS], logLevel: 0 }).admin();
  await admin.connect();
  const topic = bus.topicName("items");
  await admin.setOffsets({ groupId: bus.groupName("sink"), topic, partitions: [{ partition: 0, offset: "1" }] });
  await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: "2" }] });
  await admin.disconnect();
  for (const _start of [1, 2]) {
    expect(await runCli(["serve", "sink"], env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("outside the log"),
    });
  }
});

test("any keys, values and headers are read back as they were sent", async () => {
  const bytes = fc
    .oneof(
      fc.uint8Array(),
      fc.constantFrom(63, 64, 8191, 8192, 2 ** 20).map((size) => new Uint8Array(size)),
    )
    .map(Buffer.from);
  const record = fc.record({
    key: fc.string({ unit: "grapheme" }).map((text) => `0:${text}`),
    value: fc.option(bytes),
    headers: fc.dictionary(fc.constantFrom("a", "freshet.details", "河"), bytes),
  });
  const sent = fc.sample(record, { seed: 13, numRuns: 200 });
  await pipeline.bus.send("items", sent);
  const printed = ({ key, value, headers }) =>
    [
      key,
      value?.toString("base64"),
      Object.entries<any>(headers).map(([name, header]) => name + header.toString("base64")),
    ].join();
  expect((await readTopic(pipeline.bus, "items")).map(printed)).toEqual(sent.map(printed));
});
