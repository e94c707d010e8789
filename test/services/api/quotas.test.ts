import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { openEvents } from "../../support/events.ts";
import { apiAt, startPipeline } from "../../support/pipeline.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

const setLimits = (tenant, limits) => pipeline.api("PATCH", "/api/v1/quotas", { tenant, limits });
async function tenantWith(tenant, limits) {
  const key = await pipeline.keyFor(tenant);
  expect((await setLimits(tenant, limits)).status).toBe(200);
  const api = apiAt(`${pipeline.httpUrl}/api/v1`, key);
  const quota = async (name) => (await api("GET", "/quotas")).body.data.find((one) => one.name === name);
  return {
    api,
    key,
    quota,
    apply: (file, prune) => api("POST", "/config/apply", { file: JSON.stringify(file), prune }),
  };
}
const feed = (n) => `http://127.0.0.1:9/${n}.xml`;
const hook = (name) => ({ type: "webhook", name, url: feed(name) });
const refused = (quota, limit) => ({
  status: 403,
  body: { quota, limit, detail: expect.stringContaining("quotas set") },
});

test("of many additions at once, just as many succeed as there is room for", async () => {
  const { api, quota } = await tenantWith("racing", { sources: 3, rules: 3, channels: 3 });
  const bodies = [
    ["sources", (n) => (n % 2 ? { type: "external" } : { url: feed(n), discover: false })],
    ["rules", (n) => ({ name: `${n}`, query: "flood" })],
    ["channels", (n) => hook(`hook${n}`)],
  ] as const;
  for (const [name, body] of bodies) {
    const answers = await Promise.all(Array.from({ length: 10 }, (_, n) => api("POST", `/${name}`, body(n))));
    expect(answers.filter(({ status }) => status !== 201)).toMatchObject(Array(7).fill(refused(name, 3)));
    expect(await quota(name)).toEqual({ name, limit: 3, used: 3, set_for: "tenant" });
  }
});

test("an import that does not fit is refused whole, and can be confirmed once it does", async () => {
  const { api, quota } = await tenantWith("importing", { sources: 2 });
  const { id } = (await api("POST", "/imports", [1, 2, 3].map(feed).join("\n"))).body;
  expect(await api("POST", `/imports/${id}/confirm`)).toMatchObject(refused("sources", 2));
  await setLimits("importing", { sources: 3 });
  expect((await api("POST", `/imports/${id}/confirm`)).status).toBe(202);
  await expect.poll(async () => (await quota("sources")).used).toBe(3);

  // As if it had been confirmed while there was room.
  const late = (await api("POST", "/imports", feed(4))).body.id;
  await pipeline.db.query("UPDATE source_imports SET status = 'importing', source_state = 'active' WHERE id = $1", [
    late,
  ]);
  await api("POST", `/imports/${late}/confirm`);
  await expect
    .poll(async () => (await api("GET", `/imports/${late}`)).body)
    .toMatchObject({ status: "failed", error: expect.stringContaining("may have 3 sources") });
  expect((await quota("sources")).used).toBe(3);
});

test("a config file counts by what it leaves, and a tenant past its quotas may do all but add", async () => {
  const { api, apply, quota } = await tenantWith("filed", { sources: 2, rules: 2, channels: 2, rule_size: 50 });
  const fileOf = (...names) => ({
    sources: names.map(feed),
    channels: names.map(hook),
    rules: names.map((name) => ({ name, include_keywords: ["flood"] })),
  });
  expect(await apply(fileOf("a", "b", "c"), true)).toMatchObject(refused("sources", 2));
  expect((await apply(fileOf("a", "b"), true)).status).toBe(200);
  for (const [name, entries] of Object.entries(fileOf("c")))
    expect(await apply({ [name]: entries }, false)).toMatchObject(refused(name, 2));
  expect(await apply({ rules: [{ name: "a", query: "/flood/" }] }, false)).toMatchObject(refused("rule_size", 50));

  await setLimits("filed", { sources: 1, rules: 1, channels: 1, rule_size: 1 });
  expect((await apply(fileOf("c", "d"), true)).status).toBe(200);
  expect((await api("POST", "/sources", { url: feed("c"), title: "Again" })).status).toBe(200);
  const [{ id }] = (await api("GET", "/rules")).body.data;
  expect(await api("PATCH", `/rules/${id}`, { include_keywords: ["floods"] })).toMatchObject(refused("rule_size", 1));
  expect((await api("PATCH", `/rules/${id}`, { include_keywords: ["dam"] })).status).toBe(200);
  expect((await quota("rule_size")).used).toBe("flood".length + "dam".length + 2 * 10);
});

test("streams and requests count while they are open", async () => {
  const { api, key, quota } = await tenantWith("open", { streams: 1, requests: 2 });
  const stream = await openEvents(`${pipeline.httpUrl}/api/v1/events`, key);
  const second = await api("GET", "/events");
  expect([second.status, second.body.quota, second.headers.get("retry-after")]).toEqual([429, "streams", "1"]);
  await stream.close();
  await expect.poll(async () => (await quota("streams")).used).toBe(0);

  const waiting = await pipeline.db.transaction(async (tx) => {
    await tx.query("SELECT FROM tenants WHERE id = 'open' FOR NO KEY UPDATE");
    const adding = [1, 2, 3].map(() => api("POST", "/sources", { type: "external" }));
    expect(await Promise.race(adding)).toMatchObject({ status: 429, body: { quota: "requests", limit: 2 } });
    return adding;
  });
  expect((await Promise.all(waiting)).map(({ status }) => status).sort()).toEqual([201, 201, 429]);
});

test("the operator changes a quota for all or for one, and nobody else does", async () => {
  const { api, quota } = await tenantWith("plain", {});
  const cli = (...args) => runCli(["quotas", ...args], pipeline.env);
  await cli("set", "channels", "2,000", "--tenant", "Plain");
  await setLimits(undefined, { channels: 7 });
  expect(await quota("channels")).toMatchObject({ limit: 2000, set_for: "tenant" });
  expect((await cli("reset", "channels", "--tenant", "plain")).stdout).toMatch(/channels +0 +7 +all tenants/);
  await setLimits(undefined, { channels: null });
  expect(await quota("channels")).toMatchObject({ limit: 1000, set_for: null });
  expect((await setLimits("nobody", { rules: 1 })).status).toBe(404);
  expect((await api("GET", "/quotas?tenant=default")).status).toBe(403);
});

test("a longer name for a tag counts against the size of the rules that use it", async () => {
  const { api } = await tenantWith("renaming", { rule_size: 60 });
  expect((await api("POST", "/rules", { name: "Floods", query: "flood", tags: ["sea"] })).status).toBe(201);
  const rename = (to) => api("POST", "/tags/rename", { from: "sea", to });
  expect(await rename("s".repeat(80))).toMatchObject(refused("rule_size", 60));
  expect((await rename("coast")).body).toMatchObject({ rules: 1 });
});
