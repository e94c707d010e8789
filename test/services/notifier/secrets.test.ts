import { pino } from "pino";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { TOPIC_NAMES } from "../../../schemas/topics.ts";
import { CHANNEL_TYPES } from "../../../services/domain/channels/channel.ts";
import { NTFY_TOKEN, SIGNING_KEY, startMockServices } from "../../support/channels/services.ts";
import { SMTP_PASSWORD } from "../../support/channels/smtp.ts";
import { BOT_TOKEN } from "../../support/channels/telegram.ts";
import { runCli } from "../../support/cli.ts";
import { readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { rss, startServer } from "../../support/web.ts";

const SECOND_KEY = "the-second-master-key-of-this-installation";
const FEED_PASSWORD = "planted-feed-password";
const FEED_KEY = "planted-feed-header";
const FEED_LOGIN = Buffer.from(`ann:${FEED_PASSWORD}`).toString("base64");
const PLANTED = [
  ...[FEED_PASSWORD, FEED_KEY, FEED_LOGIN, SMTP_PASSWORD, NTFY_TOKEN, BOT_TOKEN.split(":")[1], SIGNING_KEY.slice(6)],
  ...["mock-webhook-path-token", "mock-slack-hook-token", "mock-discord-hook-token", "mock-ntfy-topic"],
];

let mocks;
let sandbox;
let feed;
const items: { id: string; title: string }[] = [];
const logLines: string[] = [];
const answers: unknown[] = [];

async function start(env = {}) {
  const pipeline = await startPipeline({
    sandbox,
    env,
    log: pino({ level: "debug" }, { write: (line) => logLines.push(line) }),
  });
  onTestFinished(pipeline.stop);
  async function call(method, path, body?) {
    const answer = await pipeline.api(method, `/api/v1${path}`, body);
    answers.push(answer.body);
    return answer.body;
  }
  const count = async (status) =>
    (await call("GET", `/deliveries?status=${status}`)).data.filter((row) => row.alert_id).length;
  async function publish(title) {
    items.unshift({ id: `item-${items.length}`, title });
    await call("POST", "/sources/refresh");
  }
  return { ...pipeline, call, count, publish };
}

beforeAll(async () => {
  mocks = await startMockServices({ paced: false });
  sandbox = await createSandbox({ env: { ...mocks.env, FRESHET_RETRY_SECONDS: "0" } });
  feed = await startServer(({ headers }, response) => {
    const isKnown = headers.authorization === `Basic ${FEED_LOGIN}` && headers["x-key"] === FEED_KEY;
    response.writeHead(isKnown ? 200 : 401).end(rss([...items, { id: "old" }]));
  });
});
afterAll(() => Promise.all([mocks.close(), feed.stop(), sandbox.remove()]));

/** Each service now fails with an error that repeats all that it was sent. */
function echoRequests(on: boolean) {
  for (const type of CHANNEL_TYPES.filter((type) => type !== "email")) {
    mocks[type].intercept = ({ url, headers, json }) => {
      const echo = `Cannot POST ${url.href} as ${headers.authorization} to ${json.topic}`;
      return on
        ? { status: 500, body: { ok: false, code: 1, description: echo, message: echo, error: echo } }
        : undefined;
    };
  }
  mocks.email.refuseMail = () => (on ? `451 Not for ${SMTP_PASSWORD}` : undefined);
}

async function everythingKept({ db, bus }) {
  const places: Record<string, string> = {};
  for (const { tablename } of await db.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
    const cells = (await db.query(`SELECT * FROM ${tablename}`)).flatMap(Object.values);
    places[`table ${tablename}`] = cells
      .map((cell) => (Buffer.isBuffer(cell) ? cell.toString() : JSON.stringify(cell)))
      .join();
  }
  for (const topic of TOPIC_NAMES) {
    places[`topic ${topic}`] = (await readTopic(bus, topic))
      .flatMap(({ key, value, headers }) => [key, value, ...Object.values(headers)])
      .join();
  }
  return places;
}

it("shows no secret in any answer, log, topic, table or dead letter, even when a service repeats it", async () => {
  const pipeline = await start();
  const { call, count, publish } = pipeline;
  for (const type of CHANNEL_TYPES)
    await call("POST", "/channels", { ...mocks.destinations[type], max_per_minute: 6000 });
  await call("POST", "/rules", { name: "Rivers", query: "flood" });
  const url = `${feed.url.replace("//", `//ann:${FEED_PASSWORD}@`)}/feed.xml`;
  await call("POST", "/sources", { url, headers: { "x-key": FEED_KEY } });
  await until(async () => (await call("GET", "/items")).data.length === 1);
  await publish("First flood");
  await until(async () => (await count("sent")) === 6);

  echoRequests(true);
  await publish("Second flood");
  await until(async () => (await count("failed")) === 6);
  for (const type of CHANNEL_TYPES) {
    await call("POST", "/channels", { ...mocks.destinations[type], test: true });
    await call("POST", "/channels", { ...mocks.destinations[type], unknown: true });
  }
  for (const list of ["/channels", "/deliveries", "/dead-letters", "/sources", "/alerts"]) {
    for (const { id } of (await call("GET", list)).data) await call("GET", `${list}/${id}`);
  }
  for (const { id } of (await call("GET", "/channels")).data) await call("POST", `/channels/${id}/test`);
  echoRequests(false);

  const places = {
    ...(await everythingKept(pipeline)),
    answers: JSON.stringify(answers),
    log: logLines.join(),
    metrics: (await pipeline.api("GET", "/metrics")).body,
  };
  for (const place of ["answers", "log", "table dead_letters", "table delivery_attempts"]) {
    expect(places[place], place).toContain("[secret]");
  }
  expect(places["topic alerts"]).toContain("Second flood");
  const leaks = Object.entries(places).flatMap(([place, text]) =>
    PLANTED.filter((secret) => text.includes(secret)).map((secret) => `${secret} in ${place}`),
  );
  expect(leaks).toEqual([]);
});

it("holds messages while the master key is wrong, and moves every secret to a new key", async () => {
  const rotated = { TENANT_SECRETS_MASTER_KEY: SECOND_KEY };
  const pipeline = await start(rotated);
  const { call, count, publish } = pipeline;
  await call("POST", "/dead-letters/retry", { ids: (await call("GET", "/dead-letters")).data.map(({ id }) => id) });
  await until(async () =>
    (await call("GET", "/channels")).data.every(({ last_error }) => /PREVIOUS_KEYS/.test(last_error)),
  );
  expect(await count("pending")).toBe(6);
  expect((await call("POST", "/channels/1/test")).detail).toContain("TENANT_SECRETS_PREVIOUS_KEYS");

  const rotate = (env) => runCli(["secrets", "rotate"], { ...sandbox.env, ...rotated, ...env });
  expect(await rotate({})).toMatchObject({ code: 1, stderr: expect.stringContaining("6 in channels") });
  const withOldKey = await rotate({ TENANT_SECRETS_PREVIOUS_KEYS: sandbox.env.TENANT_SECRETS_MASTER_KEY });
  expect(withOldKey).toMatchObject({ code: 0, stdout: expect.stringContaining("again: 8.") });

  for (const { id } of (await call("GET", "/channels")).data)
    await call("PATCH", `/channels/${id}`, { status: "active" });
  await publish("Third flood");
  await until(async () => (await count("sent")) === 18);
});

it("follows a rotation by itself when it is started with the earlier key", async () => {
  const latest = { TENANT_SECRETS_MASTER_KEY: "the-third-master-key-of-this-installation" };
  await start({ ...latest, TENANT_SECRETS_PREVIOUS_KEYS: SECOND_KEY });
  await until(async () => (await runCli(["secrets", "rotate"], { ...sandbox.env, ...latest })).code === 0);
  expect(logLines.join()).toContain("Encrypted secrets again");
});
