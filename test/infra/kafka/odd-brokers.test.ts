// What tiered storage, a former leader and Event Hubs do, played by a proxy in front of a real broker.
import { randomBytes } from "node:crypto";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { openBus } from "../../../infra/kafka/bus.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { faultOf } from "../../../schemas/unreadable-record.ts";
import { startKafkaProxies } from "../../chaos/kafka-proxy.ts";
import { readTopic, startPipeline } from "../../support/pipeline.ts";

const OFFSET_OUT_OF_RANGE = 1;

let pipeline;
let proxy;
let bus;
beforeEach(async () => {
  pipeline = await startPipeline({ services: [], env: { FRESHET_PARTITIONS: "1" } });
  [proxy] = await startKafkaProxies(pipeline.env.KAFKA_BROKERS);
  bus = await openBus(readSettings({ ...pipeline.env, KAFKA_BROKERS: proxy.address }), pipeline.context.log);
});
afterEach(() => Promise.all([bus.close(), proxy.stop(), pipeline.stop()]));

/** An answer to Fetch, version 11, for one partition, with its records taken out. */
function emptied(answer, { errorCode = 0, end = undefined as number | undefined }) {
  const at = 24 + answer.readInt16BE(22) + 8;
  const empty = Buffer.concat([answer.subarray(0, at + 2 + 3 * 8 + 8), Buffer.alloc(4)]);
  empty.writeInt32BE(empty.length - 4);
  empty.writeInt16BE(errorCode, at);
  if (end !== undefined) for (const field of [2, 10]) empty.writeBigInt64BE(BigInt(end), at + field);
  return empty;
}

test("neither an empty fetch nor a replica that lags is taken for the end of the log", async () => {
  const keys = ["1:a", "1:b", "1:c"];
  for (const key of keys) await bus.send("changes", [{ key, value: Buffer.alloc(1) }]);
  function misbehave() {
    const faults = [{}, { end: 0 }, { errorCode: OFFSET_OUT_OF_RANGE }];
    proxy.editFetched = (answer) => (faults.length > 0 ? emptied(answer, faults.shift()!) : answer);
    return faults;
  }
  const left = misbehave();
  expect([(await readTopic(bus, "changes")).map(({ key }) => key), left]).toEqual([keys, []]);

  misbehave();
  const consumed: string[] = [];
  const handle = async (records) => void consumed.push(...records.map(({ key }) => key));
  onTestFinished(bus.consume(pipeline.context, { topic: "changes", group: "matcher", concurrency: 1, handle }).stop);
  await expect.poll(() => consumed).toEqual(keys);
});

test("a broker that hangs up on large requests gets large records in parts, in their order", async () => {
  proxy.largestRequest = 1_046_528;
  const record = (key, bytes) => ({
    key,
    value: randomBytes(bytes),
    headers: { a: randomBytes(bytes), b: Buffer.from("b") },
  });
  const sent = [record("1:before", 5), record("1:large", 1.2e6), record("1:after", 5)];
  const printed = ({ key, value, headers }) =>
    [key, ...[value, headers.a, headers.b].map((bytes) => bytes.toString("base64"))].join();
  for (const topic of ["items", "changes"]) {
    await bus.send(topic, sent);
    expect((await readTopic(bus, topic)).map(printed).join() === sent.map(printed).join()).toBe(true);
  }
  expect(await bus.admin.ranges("changes")).toEqual([{ partition: 0, from: 0, to: 3 }]);

  await bus.admin.deleteRecords("items", new Map([[0, 2]]));
  expect((await readTopic(bus, "items")).map(faultOf)).toEqual([expect.stringContaining("no longer holds"), undefined]);
});
