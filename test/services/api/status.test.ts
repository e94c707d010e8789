import { afterAll, beforeAll, expect, test } from "vitest";
import { recordDeadLetters } from "../../../db/dead-letters/record.ts";
import { STAGE_NAMES, STAGE_SERVICES } from "../../../schemas/stages.ts";
import { runCli } from "../../support/cli.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { insertSource, itemRecord, sendSnapshot, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { rss, startFeedServer } from "../../support/web.ts";

let sandbox;
let api;
const status = async () => (await api.api("GET", "/api/v1/status")).body;
const stage = async (name) => (await status()).stages.find((each) => each.name === name);
const overview = async (key, range = "day") =>
  (await api.api("GET", `/api/v1/overview?range=${range}`, undefined, { key })).body;

beforeAll(async () => {
  sandbox = await createSandbox();
  api = await startPipeline({ sandbox, services: ["api"] });
});
afterAll(async () => {
  await api.stop();
  await sandbox.remove();
});

test("status shows the lag of stopped stages and exits 1, then their throughput once they run", async () => {
  const source = await insertSource(api.db);
  const sentAt = Date.now();
  for (const id of ["a", "b", "c"]) await sendSnapshot(api.bus, source, rss([{ id }]));

  await expect.poll(() => stage("normalizer")).toMatchObject({ copies: 0, lag_records: 3 });
  const { lag_seconds } = await stage("normalizer");
  expect(lag_seconds).toBeGreaterThan(0);
  expect(lag_seconds).toBeLessThanOrEqual((Date.now() - sentAt) / 1000);
  const stopped = await runCli(["status"], api.env);
  expect(stopped.code).toBe(1);
  expect(stopped.stdout).toContain("error: No normalizer is running.");
  expect((await api.api("GET", "/metrics")).body).toContain('freshet_lag_records{stage="normalizer"} 3');

  const workers = await startPipeline({ sandbox, services: STAGE_SERVICES.filter((name) => name !== "fetcher") });
  try {
    await expect.poll(async () => (await stage("matcher")).per_minute).toBeGreaterThan(0);
    await expect
      .poll(async () => (await status()).stages.map((each) => each.lag_records))
      .toEqual(STAGE_NAMES.map(() => 0));
    const running = await runCli(["status", "--json"], api.env);
    expect(running.code).toBe(0);
    const shown = JSON.parse(running.stdout);
    expect(shown).toMatchObject({
      healthy: true,
      kafka_brokers: sandbox.env.KAFKA_BROKERS,
      schema_registry_url: `${api.httpUrl}/registry`,
      overview: { counts: { items: 3 } },
    });
    expect(new URL(shown.database_url)).toMatchObject({ pathname: `/${sandbox.name}`, password: "" });
    expect(shown.disk.topics.find(({ name }) => name.endsWith("snapshots")).bytes).toBeGreaterThan(300);
    expect(shown.disk.kafka_volume.total_bytes).toBeGreaterThan(shown.disk.kafka_volume.free_bytes);
  } finally {
    await workers.stop();
  }
});

test("status shows nothing of the query in the database's address, even after an @", async () => {
  const url = new URL(sandbox.env.DATABASE_URL);
  url.search = "fallback_application_name=me@server&secret=hunter2";
  const other = await startPipeline({
    sandbox: { ...sandbox, env: { ...sandbox.env, DATABASE_URL: url.href } },
    services: ["api"],
  });
  const { body } = await other.api("GET", "/api/v1/status").finally(other.stop);
  expect(body.database_url).toBe(`${url.protocol}//${url.username}@${url.host}${url.pathname}`);
});

test("a tenant's overview has only its own counts, troubles and activity", async () => {
  const key = await api.keyFor("harbour");
  const source = await insertSource(api.db, { tenant: "harbour", type: "external" });
  await store(api.db, [itemRecord(source, "a"), itemRecord(source, "b"), itemRecord(source, "never", null)]);
  await store(api.db, [itemRecord(source, "a", { title: "Edited" }), itemRecord(source, "b", null)]);
  await api.db.query(
    `INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches, held_reason, created_at)
     VALUES ('harbour', 900, 1, $1, '[]', NULL, now() - interval '3 days'), ('harbour', 901, 1, $1, '[]', NULL, now()),
            ('harbour', 902, 1, $1, '[]', 'old', now())`,
    [source],
  );
  await recordDeadLetters(api.db, [{ stage: "sink", error: "No good", sourceId: source, payload: null }]);
  await api.api("POST", "/api/v1/rules", { name: "Tides", query: "tide" }, { key });

  const feeds = await startFeedServer();
  const fetcher = await startPipeline({ sandbox, services: ["fetcher"] });
  try {
    const call = async (method, path, body?) => (await api.api(method, `/api/v1${path}`, body, { key })).body;
    const { id } = await call("POST", "/sources", { url: `${feeds.url}/missing.xml`, tags: ["Coast"] });
    await expect.poll(async () => (await overview(key)).counts.sources.failing).toBe(1);
    await call("POST", `/sources/${id}/refresh`);
    await expect.poll(async () => (await call("GET", `/sources/${id}`)).error_count).toBe(2);
    expect(await call("GET", "/overview/conditions")).toMatchObject({ total: 2, failing: 1, external: 1 });
    expect(await call("GET", "/overview/conditions?tag=coast")).toMatchObject({ total: 1, failing: 1, external: 0 });
    expect(await call("GET", "/overview/conditions?tag=coast&q=tides")).toMatchObject({ total: 0, failing: 0 });
  } finally {
    await Promise.all([fetcher.stop(), feeds.stop()]);
  }

  const { counts, attention, activity } = await overview(key);
  expect(counts).toMatchObject({ sources: { total: 2, external: 1 }, items: 1, rules: 1, dead_letters: 1 });
  expect(attention.map(({ kind }) => kind)).toEqual(["no_channel", "dead_letters", "source_failing"]);
  expect(attention[2].examples).toMatchObject([{ detail: expect.stringContaining("404") }]);
  expect(activity).toMatchObject({ step_seconds: 3600, items: 2, alerts: 1, buckets: { length: 24 } });
  const { buckets } = (await overview(key, "month&time_zone=Asia/Kolkata")).activity;
  expect(buckets.at(-1)).toMatchObject({ at: expect.stringContaining("T18:30:00"), items: 2 });
  expect((await overview(key, "week")).activity.alerts).toBe(2);
  await expect.poll(() => stage("fetcher")).toMatchObject({ errors_last_hour: 2 });

  const stranger = await overview(await api.keyFor("stranger", "read"));
  expect(stranger).toMatchObject({ counts: { items: 0, sources: { total: 0 } }, attention: [] });
  expect(stranger.activity).toMatchObject({ items: 0, alerts: 0 });
  expect((await api.api("GET", "/api/v1/status", undefined, { key })).status).toBe(403);

  const asTenant = { ...api.env, FRESHET_API_KEY: key };
  expect(await runCli(["status"], asTenant)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 source is failing."),
  });
  expect((await runCli(["status", "--strict"], asTenant)).code).toBe(1);
});

test("polls that were asked for count as late while no fetcher takes them", async () => {
  await api.db.query("UPDATE source_polls SET due_at = 'epoch', claimed_until = NULL, checked_at = NULL");
  await expect.poll(async () => (await stage("fetcher")).lag_seconds).toBeGreaterThan(0);
  expect((await stage("fetcher")).lag_seconds).toBeLessThan(3600);
});
