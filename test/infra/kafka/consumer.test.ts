import kafkajs from "kafkajs";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { openBus } from "../../../infra/kafka/bus.ts";
import { createClient } from "../../../infra/kafka/client.ts";
import { openCluster } from "../../../infra/kafka/cluster.ts";
import { leadersOf } from "../../../infra/kafka/fetch.ts";
import { produceBatches } from "../../../infra/kafka/patches/produce-request.ts";
import { recordBatch } from "../../../infra/kafka/record-batch.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { startKafkaProxies } from "../../chaos/kafka-proxy.ts";
import { isDrained, startPipeline } from "../../support/pipeline.ts";

let pipeline;
beforeEach(async () => {
  pipeline = await startPipeline({ services: [] });
});
afterEach(() => pipeline.stop());

/** A member of the sink's group that notes the keys that it is given. */
function consume({ bus = pipeline.bus, work = async () => {} } = {}) {
  const keys: string[] = [];
  async function handle(records) {
    for (const { key } of records) keys.push(key);
    await work();
  }
  const { stop } = bus.consume(pipeline.context, { topic: "items", group: "sink", concurrency: 2, handle });
  onTestFinished(stop);
  return { keys, stop };
}

const send = (...keys) =>
  pipeline.bus.send(
    "items",
    keys.map((key) => ({ key, value: null })),
  );
const drained = () => expect.poll(() => isDrained(pipeline.bus, "items", "sink")).toBe(true);
const plainClient = () => new kafkajs.Kafka({ brokers: [pipeline.env.KAFKA_BROKERS], logLevel: 0 });

test("members share the partitions, and one that stops hands its own over with nothing repeated", async () => {
  const [first, second] = [consume(), consume()];
  for (let round = 0; first.keys.length === 0 || second.keys.length === 0; round++) {
    await send(`0:${round}`, `1:${round}`);
    await drained();
  }
  await first.stop();
  second.keys.length = 0;
  await send("0:last", "1:last");
  await drained();
  expect(second.keys.toSorted()).toEqual(["0:last", "1:last"]);
});

test("a batch that takes longer than the session is handled once", async () => {
  const { keys } = consume({ work: () => pause(10_000) });
  await send("0:slow");
  await drained();
  expect(keys).toEqual(["0:slow"]);
});

test("a member keeps its place in the group, and in the log, through broken connections", async () => {
  const [proxy] = await startKafkaProxies(pipeline.env.KAFKA_BROKERS);
  const bus = await openBus(readSettings({ ...pipeline.env, KAFKA_BROKERS: proxy.address }), pipeline.context.log);
  const admin = plainClient().admin();
  onTestFinished(async () => void (await Promise.all([admin.disconnect(), bus.close(), proxy.stop()])));
  const members = async () => (await admin.describeGroups([bus.groupName("sink")])).groups[0].members;
  const { keys } = consume({ bus });
  await send("0:before");
  await drained();
  const before = await members();

  proxy.cut()();
  await send("0:after");
  await drained();
  expect(keys).toEqual(["0:before", "0:after"]);
  expect(await members()).toEqual(before);
});

test("a batch of 200,000 records is read whole", async () => {
  const cluster = openCluster(createClient(pipeline.context.settings, pipeline.context.log));
  onTestFinished(() => cluster.disconnect());
  const topic = pipeline.bus.topicName("items");
  await cluster.connect();
  const [[nodeId]] = await leadersOf(cluster, topic, [0]);
  const records = Array.from({ length: 200_000 }, (_, id) => ({ key: `0:${id}`, value: null }));
  await produceBatches(await cluster.findBroker({ nodeId }), topic, [
    { partition: 0, batch: recordBatch(records, Date.now()) },
  ]);
  const { keys } = consume();
  await drained();
  expect(keys).toHaveLength(records.length);
});

test("an aborted transaction's records are passed over, and so are the markers", async () => {
  const producer = plainClient().producer({ transactionalId: pipeline.sandbox.name, retry: { retries: 10 } });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  for (const end of ["abort", "commit"]) {
    const transaction = await producer.transaction();
    await transaction.send({
      topic: pipeline.bus.topicName("items"),
      messages: [{ key: end, value: null, partition: 0 }],
    });
    await transaction[end]();
  }
  const { keys } = consume();
  await expect.poll(() => pipeline.bus.admin.committedOffsets("items", "sink")).toEqual(new Map([[0, 4]]));
  expect(keys).toEqual(["commit"]);
});

test("so are those of aborted transactions that overlap, wherever reading begins", async () => {
  const topic = pipeline.bus.topicName("items");
  async function begin(name) {
    const producer = plainClient().producer({ transactionalId: pipeline.sandbox.name + name, retry: { retries: 10 } });
    onTestFinished(() => producer.disconnect());
    await producer.connect();
    return producer.transaction();
  }
  const [outer, inner] = [await begin("outer"), await begin("inner")];
  for (const transaction of [outer, inner, outer, inner]) {
    await transaction.send({ topic, messages: [{ key: "aborted", value: null, partition: 0 }] });
  }
  const holds = (count) => expect.poll(async () => (await pipeline.bus.admin.ranges("items"))[0].to).toBe(count);
  await inner.abort();
  await outer.abort();
  await send("0:kept");
  await holds(7);
  for (let from = 0; from < 7; from++) {
    const keys: string[] = [];
    for await (const records of pipeline.bus.read("items", { partition: 0, from, to: 7 })) {
      keys.push(...records.map(({ key }) => key));
    }
    expect(keys.filter((key) => key === "aborted")).toEqual([]);
    if (from <= 4) expect(keys).toEqual(["0:kept"]);
  }
});
