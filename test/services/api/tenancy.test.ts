import { afterAll, beforeAll, expect, test } from "vitest";
import { recordDeadLetters } from "../../../db/dead-letters/record.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { rss, startFeedServer, startReceiver } from "../../support/web.ts";

// Everything that the first tenant owns bears this word and has the id 1.
const MARK = "kingfisher";
const PUBLIC = ["GET /healthz", "GET /metrics", "GET /readyz"];

let pipeline;
let feeds;
let receiver;
let routes;

beforeAll(async () => {
  [pipeline, feeds, receiver] = await Promise.all([startPipeline(), startFeedServer(), startReceiver()]);
  const { api, db } = pipeline;
  await api("POST", "/api/v1/channels", { type: "webhook", name: MARK, url: receiver.url });
  await api("POST", "/api/v1/rules", { name: MARK, include_keywords: [MARK] });
  await api("POST", "/api/v1/sources", { url: feeds.set(`/${MARK}`, rss([], { title: MARK })), tags: [MARK] });
  await until(async () => (await db.query("SELECT FROM source_readings")).length > 0);
  feeds.set(`/${MARK}`, rss([{ id: MARK, title: `A ${MARK} at the weir` }], { title: MARK }));
  await api("POST", "/api/v1/sources/1/refresh");
  await until(async () => (await db.query("SELECT FROM deliveries WHERE status = 'sent'")).length > 0);
  await recordDeadLetters(db, [{ stage: "sink", sourceId: 1, error: MARK, payload: Buffer.from(MARK) }]);
  await api("POST", "/api/v1/imports", `${feeds.set(`/${MARK}-2`, rss([]))}\n`);
  await api("POST", "/api/v1/replays", {});
  await until(async () => (await api("GET", "/api/v1/replays/1")).body.finished_at);
  // A review rewrites the source's schedule, which would pass for another tenant's doing.
  await until(async () => (await db.query("SELECT FROM source_polls WHERE review_at IS NOT NULL")).length === 0);

  const document = (await api("GET", "/openapi.json", undefined, { key: null })).body;
  routes = Object.entries<any>(document.paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path}`,
      method: method.toUpperCase(),
      path,
      access: operation.security[0]?.apiKey[0] ?? "public",
      operation,
    })),
  );
});
afterAll(() => Promise.all([pipeline.stop(), feeds.stop(), receiver.stop()]));

// Bodies that pass validation and point at the first tenant's things. Any other route gets an empty object.
const BODIES = {
  "POST /api/v1/rules": { name: "Theirs", query: "weir", source_ids: [1], channel_ids: [1] },
  "POST /api/v1/sources/edit": { where: { all: true }, set: { state: "paused" } },
  "POST /api/v1/sources/remove": { where: { ids: [1] } },
  "POST /api/v1/rules/test": { query: "weir" },
  "POST /api/v1/dead-letters/retry": { ids: [1] },
  "POST /api/v1/dead-letters/drop": { ids: [1] },
  "POST /api/v1/replays": { source_ids: [1], apply: true, prune: true },
  "POST /rest/v1/items": { source_id: 1, external_id: "planted", title: "Planted", kind: "article" },
};
const ID_FILTERS = ["source_id", "rule_id", "item_id", "alert_id", "channel_id"];

/** A route as it is, and once more for each filter that can name the first tenant's things. */
const withFilters = (route) => [
  route,
  ...(route.operation.parameters ?? [])
    .filter(({ name }) => ID_FILTERS.includes(name))
    .map(({ name }) => ({ ...route, path: `${route.path}?${name}=1` })),
];

async function call({ name, method, path, operation }, key) {
  const filled = path.replace("{tag}", MARK).replace(/\{\w+\}/g, "1");
  const body = operation.requestBody ? JSON.stringify(BODIES[name] ?? {}) : undefined;
  const leaving = new AbortController();
  const response = await fetch(pipeline.httpUrl + filled, {
    method,
    body,
    signal: leaving.signal,
    headers: {
      "last-event-id": "0",
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body && { "content-type": "application/json" }),
    },
  });
  // An event stream never ends, so it is read for as long as stored events take to arrive.
  if (response.headers.get("content-type")?.includes("event-stream")) setTimeout(() => leaving.abort(), 700);
  let text = "";
  try {
    for await (const chunk of response.body ?? []) text += Buffer.from(chunk);
  } catch (error) {
    if (!leaving.signal.aborted) throw error;
  }
  return { status: response.status, text };
}

async function statuses(chosen, key) {
  const found = new Map();
  for (const route of chosen) found.set(route.name, (await call(route, key)).status);
  expect(found.size).toBeGreaterThan(0);
  return found;
}

const otherThan = (status, found) => [...found].filter(([, actual]) => actual !== status);

test("without a key, only the probes answer", async () => {
  expect(
    otherThan(401, await statuses(routes, null))
      .map(([name]) => name)
      .sort(),
  ).toEqual(PUBLIC);
});

test("a key does nothing above its role", async () => {
  const needing = (...roles) => routes.filter(({ access }) => roles.includes(access));
  expect(
    otherThan(403, await statuses(needing("write", "operator"), await pipeline.keyFor("default", "read"))),
  ).toEqual([]);
  expect(otherThan(403, await statuses(needing("operator"), await pipeline.keyFor("default", "write")))).toEqual([]);
});

test("another tenant's key sees and changes nothing of the first's", async () => {
  const tables = [
    "sources",
    "source_polls",
    "rules",
    "channels",
    "alerts",
    "deliveries",
    "item_heads",
    "dead_letters",
    "source_imports",
    "replays",
  ];
  const firstRows = () =>
    Promise.all(tables.map((table) => pipeline.db.query(`SELECT t::text FROM ${table} t ORDER BY t LIMIT 1`)));
  const before = await firstRows();
  const key = await pipeline.keyFor("other");
  const own = routes.filter(({ access }) => access === "read" || access === "write");

  const faults: string[] = [];
  for (const route of own.flatMap(withFilters)) {
    const { status, text } = await call(route, key);
    const namesTheirs = route.path.includes("{id}");
    const leaks = text.includes(MARK) && !route.path.includes("{tag}");
    if (leaks || status >= 500 || (namesTheirs && status !== 404)) faults.push(`${route.name}: ${status} ${text}`);
  }
  expect(faults).toEqual([]);
  expect(await firstRows()).toEqual(before);
  expect(await pipeline.db.query("SELECT external_id FROM item_heads")).toEqual([{ external_id: MARK }]);
  expect(await pipeline.db.query("SELECT FROM rules UNION ALL SELECT FROM replays")).toHaveLength(2);
  expect(receiver.received.filter(({ text }) => text.includes("weir"))).toHaveLength(1);

  // The same walk with the owner's key shows that there was something to find.
  const seenByOwner = await Promise.all(
    own.filter(({ method }) => method === "GET").map((route) => call(route, pipeline.key)),
  );
  expect(seenByOwner.filter(({ text }) => text.includes(MARK)).length).toBeGreaterThanOrEqual(10);
});
