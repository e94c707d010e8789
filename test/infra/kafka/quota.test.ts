import { createRequire } from "node:module";
import { hostname } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../../infra/kafka/client.ts";
import { openCluster } from "../../../infra/kafka/cluster.ts";
import { readTopic, startPipeline } from "../../support/pipeline.ts";

const Encoder = createRequire(import.meta.url)("kafkajs/src/protocol/encoder");

/** AlterClientQuotas, version 0, for this process's client id alone. Null lifts the quota. */
async function limitReading({ settings, log }, bytesASecond: number | null) {
  const cluster = openCluster(createClient(settings, log));
  await cluster.connect();
  const { brokers } = await cluster.metadata();
  const broker: any = await cluster.findBroker({ nodeId: String(brokers[0]?.nodeId) });
  const entity = new Encoder().writeString("client-id").writeString(`freshet-${hostname()}-${process.pid}`);
  const change = new Encoder()
    .writeString("consumer_byte_rate")
    .writeDouble(bytesASecond ?? 0)
    .writeBoolean(bytesASecond === null);
  const entry = new Encoder().writeArray([entity]).writeArray([change]);
  const encode = async () => new Encoder().writeArray([entry]).writeBoolean(false);
  const errorCode = await broker.connectionPool.send({
    request: { apiKey: 49, apiVersion: 0, apiName: "AlterClientQuotas", encode },
    response: { decode: (payload) => payload.readInt16BE(8), parse: (code) => code },
  });
  await cluster.disconnect();
  expect(errorCode).toBe(0);
}

test("a reader that is over its quota waits, and still gets every record", async () => {
  const { bus, context, stop } = await startPipeline({ services: [] });
  onTestFinished(stop);
  await limitReading(context, 200_000);
  onTestFinished(() => limitReading(context, null));
  const keys = ["0:a", "0:b", "0:c"];
  for (const key of keys) await bus.send("items", [{ key, value: Buffer.alloc(800_000) }]);
  expect((await readTopic(bus, "items")).map(({ key }) => key)).toEqual(keys);
});
