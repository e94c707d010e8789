import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { claimPort } from "../../../infra/local/ports.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { encodeItemRecord } from "../../../schemas/item-record.ts";
import { startServices } from "../../../services/cli/wiring/services.ts";
import { apiAt, startPipeline } from "../../support/pipeline.ts";
import { insertSource, itemRecord } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";

test("a service that waits for Kafka is alive and not ready, and becomes ready on the same port", async () => {
  const sandbox = await createSandbox();
  onTestFinished(sandbox.remove);
  const [host, brokerPort] = sandbox.env.KAFKA_BROKERS.split(",")[0].split(":");
  let isAway = true;
  const doorway = createServer((socket) => {
    if (isAway) return void socket.destroy();
    const broker = connect(Number(brokerPort), host);
    for (const end of [socket, broker]) end.on("error", () => {});
    socket.pipe(broker).pipe(socket);
  });
  await once(doorway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void doorway.close());
  const port = await claimPort();
  const env = { KAFKA_BROKERS: `127.0.0.1:${(doorway.address() as any).port}`, FRESHET_PORT: `${port}` };
  const api = apiAt(`http://127.0.0.1:${port}`, null);

  const starting = startServices(readSettings({ ...sandbox.env, ...env }), ["sink"]);
  await once(doorway, "connection");
  expect(await api("GET", "/healthz")).toMatchObject({ status: 200, body: { status: "ok" } });
  expect(await api("GET", "/readyz")).toMatchObject({
    status: 503,
    body: { detail: expect.stringContaining("Kafka") },
  });
  isAway = false;
  onTestFinished((await starting).stop);
  await expect.poll(async () => (await api("GET", "/readyz")).status).toBe(200);
  expect((await api("GET", "/metrics")).status).toBe(200);
});

test.each([
  ["sink", "item_heads"],
  ["sink", "relay"],
  ["fetcher", "source_polls"],
  ["notifier", "channels"],
])("a %s that is held up by a lock on %s is alive and not ready", async (stage, table) => {
  const { api, db, bus, stop } = await startPipeline({ services: [stage as any], env: { FRESHET_STUCK_SECONDS: "1" } });
  onTestFinished(stop);
  const readiness = async () => (await api("GET", "/readyz")).body;
  const source = await insertSource(db);
  await expect.poll(readiness).toEqual({ status: "ok" });
  await db.session(async (connection) => {
    await connection.query(`BEGIN; LOCK ${table}`);
    await bus.send("items", [encodeItemRecord(bus.codec, itemRecord(source, "a"))]);
    await expect
      .poll(readiness)
      .toMatchObject({ status: 503, detail: expect.stringContaining(`The ${stage} is stuck`) });
    expect((await api("GET", "/healthz")).status).toBe(200);
  });
  await expect.poll(readiness).toEqual({ status: "ok" });
});
