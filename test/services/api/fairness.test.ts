import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { generateKey } from "../../../db/keys/keys.ts";
import { Unavailable } from "../../../infra/runtime/errors.ts";
import { decodeItemRecord } from "../../../schemas/item-record.ts";
import { startSendingLeftovers } from "../../../services/api/routes/producers/leftovers.ts";
import { openEvents } from "../../support/events.ts";
import { apiAt, readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";
import { startServer } from "../../support/web.ts";

let pipeline;
let telegram;
const askedTelegram: any[] = [];
beforeAll(async () => {
  telegram = await startServer((_request, response) => askedTelegram.push(response));
  pipeline = await startPipeline({ services: ["api"], env: { FRESHET_TELEGRAM_URL: telegram.url } });
});
afterAll(() => Promise.all([pipeline.stop(), telegram.stop()]));

const count = async (from) => (await pipeline.db.query(`SELECT count(*) FROM ${from}`))[0].count;
const sessions = (where) => count(`pg_stat_activity WHERE datname = current_database() AND ${where}`);
const openTransactions = () => sessions("state = 'idle in transaction'");

test("while the broker is silent, writes and erasures hold up nobody, and what was stored is sent later", async () => {
  const { api, bus, db } = pipeline;
  const source_id = await insertSource(db, { type: "external" });
  let giveUp;
  const silence = new Promise((_resolve, reject) => (giveUp = reject));
  const send = vi.spyOn(bus, "send").mockImplementation(() => silence);
  const writes = Array.from({ length: 20 }, (_, n) =>
    api("POST", "/rest/v1/items", { source_id, external_id: `${n}`, kind: "post", title: `Reading ${n}` }),
  );
  await until(() => send.mock.calls.length === 20);
  expect(await openTransactions()).toBe(0);
  await store(db, [itemRecord(await insertSource(db), "as a sink would")]);

  const doomed = await db.query("SELECT id FROM item_heads WHERE source_id = $1 AND external_id <> '7'", [source_id]);
  const erasures = doomed.map(({ id }) => api("POST", `/api/v1/items/${id}/erase`));
  await until(async () => (await count("erased_items")) === 19);
  expect((await api("GET", `/api/v1/items?source_id=${source_id}`)).body.data).toHaveLength(1);
  await expect.poll(() => sessions("(state = 'idle in transaction' OR wait_event_type = 'Lock')")).toBe(1);

  giveUp(new Unavailable("Kafka is unavailable"));
  expect(new Set((await Promise.all([...writes, ...erasures])).map(({ status }) => status))).toEqual(new Set([503]));
  send.mockRestore();
  await db.query("UPDATE unsent_writes SET stored_at = now() - interval '1 minute'");
  const another = startSendingLeftovers(pipeline.context);
  await until(async () => (await count("unsent_writes")) === 0).finally(another.stop);
  const sent = await Promise.all((await readTopic(bus, "items")).map((record) => decodeItemRecord(bus.codec, record)));
  expect(new Set(sent.map(({ entry }) => entry?.item.title))).toEqual(new Set(["Reading 7"]));
});

test("a config file's question to Telegram is asked outside its transaction, and once", async () => {
  const file = JSON.stringify({ channels: [{ type: "telegram", name: "phone", token: `123456:${"a".repeat(35)}` }] });
  const applying = pipeline.api("POST", "/api/v1/config/apply", { file });
  const response = await until(() => askedTelegram[0]);
  expect(await openTransactions()).toBe(0);
  response.end(JSON.stringify({ ok: true, result: [{ message: { chat: { id: 42 } } }] }));
  expect([(await applying).status, askedTelegram.length]).toEqual([200, 1]);
});

test("a tenant whose queries all hang takes only its share of the connections", async () => {
  const stuck = apiAt(pipeline.httpUrl, await pipeline.keyFor("stuck"));
  const hanging = await pipeline.db.transaction(async (tx) => {
    await tx.query("LOCK rules");
    const lists = Array.from({ length: 30 }, () => stuck("GET", "/api/v1/rules"));
    await until(async () => (await sessions("wait_event_type = 'Lock'")) >= 6);
    expect((await pipeline.api("GET", "/api/v1/imports")).status).toBe(200);
    expect(await sessions("wait_event_type = 'Lock'")).toBe(6);
    return lists;
  });
  expect(new Set((await Promise.all(hanging)).map(({ status }) => status))).toEqual(new Set([200]));
});

test("wrong keys are limited, and right ones from the same address are not", async () => {
  const me = (key) => pipeline.api("GET", "/api/v1/me", undefined, { key });
  const answers = await Promise.all(Array.from({ length: 70 }, () => me(generateKey())));
  const limited = answers.filter(({ status }) => status !== 401);
  expect(limited.map(({ status, headers }) => [status, headers.has("retry-after")])).toEqual(
    Array(10).fill([429, true]),
  );
  expect((await me(await pipeline.keyFor("new"))).status).toBe(200);
});

test("many streams read in smaller pieces, and each still gets every change once", async () => {
  const key = await pipeline.keyFor("streaming");
  const source = await insertSource(pipeline.db, { tenant: "streaming" });
  const url = `${pipeline.httpUrl}/api/v1/events?details=true`;
  const streams = await Promise.all(Array.from({ length: 12 }, () => openEvents(url, key)));
  const ids = Array.from({ length: 150 }, (_, n) => `${n}`);
  await store(
    pipeline.db,
    ids.map((id) => itemRecord(source, id)),
  );
  for (const stream of streams)
    await expect.poll(() => stream.changes().map(({ data }) => data.external_id)).toEqual(ids);
  await Promise.all(streams.map((stream) => stream.close()));
});
