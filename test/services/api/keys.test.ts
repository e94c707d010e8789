import { join } from "node:path";
import { pino } from "pino";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openDatabase } from "../../../db/database.ts";
import { createMetrics } from "../../../infra/runtime/metrics.ts";
import { startApi } from "../../../services/api/service.ts";
import { runCli } from "../../support/cli.ts";
import { apiAt, startPipeline } from "../../support/pipeline.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();
let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"], env: { FRESHET_API_RATE: "20" } });
});
afterAll(() => pipeline.stop());

const me = (key) => pipeline.api("GET", "/api/v1/me", undefined, { key });

test("a key is shown once, stored as a hash, marked when used, and dead when revoked", async () => {
  const made = JSON.parse(
    (await runCli(["keys", "create", "--tenant", "Acme", "--role", "read", "--json"], pipeline.env)).stdout,
  );
  expect((await me(made.key)).body).toEqual({ tenant: "acme", role: "read" });
  const listed = (await pipeline.api("GET", "/api/v1/keys")).body.data.find((key) => key.id === made.id);
  expect(listed).toMatchObject({ prefix: made.key.slice(0, 10), last_used_at: expect.any(String), revoked_at: null });
  expect(JSON.stringify([listed, await pipeline.db.query("SELECT k::text FROM api_keys k")])).not.toContain(made.key);
  expect((await me(`${made.key}x`)).status).toBe(401);

  await runCli(["keys", "revoke", String(made.id)], pipeline.env);
  const refused = await me(made.key);
  expect(refused).toMatchObject({ status: 401, body: { status: 401, title: "Unauthorized" } });
  expect(refused.headers.get("content-type")).toContain("application/problem+json");
});

test("a key can be made with only the database", async () => {
  const { stdout } = await runCli(["keys", "create", "--direct"], { DATABASE_URL: pipeline.env.DATABASE_URL });
  expect((await me(stdout.trim())).body).toEqual({ tenant: "default", role: "write" });
});

test("lists are paged by cursor", async () => {
  await pipeline.keyFor("paged");
  const first = (await pipeline.api("GET", "/api/v1/keys?limit=1")).body;
  const second = (await pipeline.api("GET", `/api/v1/keys?limit=1&cursor=${first.next_cursor}`)).body;
  expect(second.data[0].id).toBeGreaterThan(first.data[0].id);
  expect((await pipeline.api("GET", "/api/v1/keys?cursor=nonsense")).body.detail).toMatch(/^cursor/);
  expect((await pipeline.api("GET", "/api/v1/keys?limit=1001")).body.detail).toMatch(/^limit/);
});

test.each([
  [{ role: "king" }, 400, /^role/],
  [{ colour: "blue" }, 400, /colour/],
  [{ label: "a\0b" }, 400, /cannot be stored/],
  [{ label: "x".repeat(2 ** 20) }, 413, /too large/],
])("a bad body gets a problem that names the cause (%#)", async (body, status, detail) => {
  expect(await pipeline.api("POST", "/api/v1/keys", body)).toMatchObject({
    status,
    body: { detail: expect.stringMatching(detail) },
  });
});

test("a key that goes over its rate is told to wait, and others are not", async () => {
  const key = await pipeline.keyFor("hasty");
  const burst = async () =>
    (await Promise.all(Array.from({ length: 60 }, () => me(key)))).find(({ status }) => status === 429);
  await expect.poll(async () => (await burst())?.headers.get("retry-after")).toBe("1");
  expect((await me(await pipeline.keyFor("calm"))).status).toBe(200);
});

test("while the database is away, a caller is not told its address", async () => {
  const db = openDatabase(`postgres://jo@/freshet?host=${join(newFolder(), "none")}`);
  const api = await startApi({ ...pipeline.context, db, metrics: createMetrics(), log: pino({ level: "silent" }) });
  const answer = await apiAt(api.url, "unchecked")("GET", "/api/v1/me");
  await api.stop().finally(db.close);
  expect(answer).toMatchObject({ status: 503, body: { detail: "PostgreSQL is unavailable." } });
});
