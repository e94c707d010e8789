import { afterAll, beforeAll, expect, test } from "vitest";
import { giveArticle } from "../../support/articles.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, nextStamp, store, tidyIndex } from "../../support/records.ts";
import { play } from "../../support/snapshots.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

async function get(path, query = "", options = {}) {
  // The index then knows only each item's last version, which is not always the one to serve.
  await tidyIndex(pipeline.db);
  return pipeline.api("GET", `/api/v1/${path}/snapshot${query}`, undefined, options);
}
const lines = async (path, query = "") =>
  (await get(path, query)).body.items.map(({ id, revision }) => `${id} r${revision}`);
const day = (number) => ({ published_at: `2026-01-${`${number}`.padStart(2, "0")}T00:00:00Z` });
const external = (options = {}) => insertSource(pipeline.db, { type: "external", ...options });

/** The records of one upstream snapshot's diff. */
function diff(source, changes) {
  const [observed_at, pairs] = [nextStamp(), Object.entries(changes)];
  return pairs.map(([id, fields], index) =>
    itemRecord(source, id, fields, { observed_at, ends_diff: index === pairs.length - 1 }),
  );
}
const put = (source, changes) => store(pipeline.db, diff(source, changes));

/** A time after every commit so far, and before every later one. */
async function now() {
  const time = Date.now() + 1;
  await until(() => Date.now() > time + 1, { everyMs: 1 });
  return new Date(time).toISOString();
}

async function growingFeed(options = {}) {
  const source = await insertSource(pipeline.db, options);
  await pipeline.db.query(
    `INSERT INTO source_readings (source_id, stamp, caught_up, cut_off, feed) VALUES ($1, 0, true, false, '{"complete": false}')`,
    [source],
  );
  return source;
}

test("a snapshot has the model's fields, newest first and then by id, and an edit keeps effectiveAt", async () => {
  const source = await external();
  const file = { url: "https://example.com/a.mp3", media_type: "audio/mpeg", bytes: 1 };
  await put(source, { b: day(2), a: day(1), c: day(2), undated: {} });
  await put(source, { a: { ...day(3), title: "Weir", details: { text: "All of it", enclosures: [file] } } });
  const { body } = await get(`sources/${source}`);
  const [{ last_change_at }] = await pipeline.db.query("SELECT * FROM source_progress WHERE source_id = $1", [source]);
  expect(body).toMatchObject({
    fixtureId: `${source}`,
    feedKey: "source",
    snapshotAt: last_change_at.toISOString(),
    window: 1000,
  });
  expect(await lines(`sources/${source}`)).toEqual(["undated r1", "a r2", "b r1", "c r1"]);
  expect(body.items[0]).toMatchObject({ publishedAt: expect.stringMatching(/Z$/), content: { published_at: null } });
  expect(body.items[1]).toMatchObject({
    definitionVersion: 1,
    effectiveAt: day(1).published_at,
    publishedAt: day(3).published_at,
    asOf: body.snapshotAt,
    content: { title: "Weir", kind: "article" },
    entities: [],
    assets: [{ kind: "audio", href: file.url, mediaType: file.media_type }],
  });
  expect(body.items[1].content).not.toHaveProperty("full_text");
  expect((await get(`sources/${source}`, "?full_text=true")).body.items[1].content.full_text).toBe("All of it");
});

test("the ETag holds until the source or the request changes", async () => {
  const source = await external();
  await put(source, { a: {} });
  const etag = (await get(`sources/${source}`)).headers.get("etag");
  const again = (query = "", tags = etag) => get(`sources/${source}`, query, { headers: { "if-none-match": tags } });
  expect(etag).toMatch(/^"[\w-]+"$/);
  await put(await external(), { a: {} });
  await put(source, { a: {} });
  const unchanged = await again("", `"other", W/${etag}`);
  expect([unchanged.status, unchanged.body, unchanged.headers.get("etag")]).toEqual([304, "", etag]);
  expect((await again("?window=5")).status).toBe(200);
  await put(source, { a: null });
  expect(await again()).toMatchObject({ status: 200, body: { items: [] } });
});

test("a source that only grows is served as a window, and a complete one whole", async () => {
  const [growing, complete] = [await growingFeed(), await insertSource(pipeline.db)];
  const many = Object.fromEntries(Array.from({ length: 1200 }, (_, index) => [index, day(1 + (index % 20))]));
  for (const source of [growing, complete]) await put(source, { ...many, newest: day(25), undated: {} });
  expect(await lines(`sources/${growing}`)).toHaveLength(1000);
  expect(await lines(`sources/${growing}`, "?window=2")).toEqual(["undated r1", "newest r1"]);
  const { body } = await get(`sources/${complete}`);
  expect([body.window, body.items.length]).toEqual([null, 1202]);
});

test.each([
  ["complete", (options) => insertSource(pipeline.db, options)],
  ["growing", growingFeed],
])("half of a %s source's diff is never served, now or as the past", async (tag, makeSource) => {
  const source = await makeSource({ tags: [tag] });
  const rule = (await pipeline.api("POST", "/api/v1/rules", { name: tag, query: "weir", tags: [tag] })).body;
  const weir = (number) => ({ ...day(number), title: "Weir" });
  const seen = async (query = "") => {
    const all = await Promise.all(
      [`sources/${source}`, `tags/${tag}`, `rules/${rule.id}`].map((path) => lines(path, query)),
    );
    return all.map((list) => list.map((line) => line.replace(`${source}:`, "")));
  };
  const first = diff(source, { a: weir(3), b: weir(2), c: weir(1) });
  await store(pipeline.db, first.slice(0, 2));
  expect(await seen()).toEqual([[], [], []]);
  await store(pipeline.db, first.slice(2));

  const second = diff(source, { d: weir(9), b: { ...day(8), title: "Lock" }, a: null, e: weir(7) });
  await store(pipeline.db, second.slice(0, 3));
  expect(await seen()).toEqual(Array(3).fill(["a r1", "b r1", "c r1"]));
  const [midway, etag] = [await now(), (await get(`sources/${source}`)).headers.get("etag")];
  await store(pipeline.db, second.slice(3));
  const whole = ["d r1", "b r2", "e r1", "c r1"];
  expect(await seen()).toEqual([whole, whole, ["d r1", "e r1", "c r1"]]);
  expect((await get(`sources/${source}`)).headers.get("etag")).not.toBe(etag);
  expect(await seen(`?at=${midway}`)).toEqual(Array(3).fill(["b r1", "c r1"]));
});

test("at gives the revisions of that time, without what was withdrawn then or is now", async () => {
  const source = await external();
  const times = [await now()];
  for (const changes of [
    { a: day(3), b: day(2), c: day(1) },
    { a: { ...day(3), title: "Two" }, c: null },
    { b: null, c: day(1) },
  ]) {
    await put(source, changes);
    times.push(await now());
  }
  const past = await Promise.all(times.map((time) => lines(`sources/${source}`, `?at=${time}`)));
  expect(past).toEqual([[], ["a r1", "c r1"], ["a r2"], ["a r2", "c r3"]]);
  const eastern = new Date(Date.parse(times[1]!) + 7_200_000).toISOString().replace("Z", "+02:00");
  expect((await get(`sources/${source}`, `?at=${eastern}`)).body.snapshotAt).toBe(times[1]);
});

test("at leaves out an article that was read later", async () => {
  const source = await external();
  await put(source, { a: day(1) });
  const before = await now();
  await giveArticle(pipeline, source, "a", { text: "The whole story", observed_at: Date.parse(await now()) * 1000 });
  const hasArticle = async (time) =>
    JSON.stringify((await get(`sources/${source}`, `?full_text=true&at=${time}`)).body).includes("The whole story");
  expect([await hasArticle(before), await hasArticle(await now())]).toEqual([false, true]);
});

test("a snapshot feed's items are served as they came, and atAction keeps those up to that action", async () => {
  const source = await insertSource(pipeline.db, { tags: ["game"] });
  const at = (fraction) => `2026-04-01T19:00:00.${fraction}Z`;
  const plays = [
    play("late", { revision: 7, publishedAt: at("9"), content: { actionNumber: 11 } }),
    play("mid", { publishedAt: at("25"), content: { actionNumber: 10 } }),
    play("none", { publishedAt: at("2") }),
    play("quoted", { publishedAt: at("2"), content: { actionNumber: "3" } }),
    play("first", { publishedAt: at("1"), content: { actionNumber: 0 } }),
  ];
  await put(
    source,
    Object.fromEntries(plays.map((item) => [item.id, { details: { structured: JSON.stringify(item) } }])),
  );
  expect((await get(`sources/${source}`)).body.items).toEqual(plays);
  expect(await lines(`sources/${source}`, "?atAction=10")).toEqual(["mid r1", "first r1"]);
  expect((await get("tags/game", "?atAction=0")).body.items).toEqual([{ ...plays[4], id: `${source}:first` }]);
});

test("a tag's sources share a window, and its time moves forward when one leaves", async () => {
  const [one, two] = [await external({ tags: ["Rivers"] }), await growingFeed({ tags: ["rivers", "x"] })];
  await put(one, { a: day(1), b: day(4) });
  await put(await external({ tenant: "other", tags: ["rivers"] }), { a: day(9) });
  await put(two, { a: day(2), b: day(3) });
  expect(await lines("tags/rivers", "?window=3")).toEqual([`${one}:b r1`, `${two}:b r1`, `${two}:a r1`]);
  const before = (await get("tags/rivers")).body;
  await pipeline.db.query("UPDATE sources SET tags = '{}' WHERE id = $1", [two]);
  const after = (await get("tags/rivers")).body;
  expect([after.items.length, after.snapshotAt >= before.snapshotAt]).toEqual([2, true]);
});

test("a rule's snapshot has the stored items that match it, and follows its edits", async () => {
  const source = await external();
  const filler = Object.fromEntries(
    Array.from({ length: 1500 }, (_, index) => [index, { ...day(9), title: "ferry night" }]),
  );
  await put(source, {
    ...filler,
    a: { ...day(1), details: { text: "The night ferry" } },
    b: { ...day(2), title: "Night ferry", kind: "video" },
  });
  const { id } = (await pipeline.api("POST", "/api/v1/rules", { name: "Ferries", query: '"night ferry"' })).body;
  expect(await lines(`rules/${id}`)).toEqual([`${source}:b r1`, `${source}:a r1`]);
  const headers = { "if-none-match": (await get(`rules/${id}`)).headers.get("etag") };
  await pipeline.api("PATCH", `/api/v1/rules/${id}`, { kinds: ["video"] });
  expect((await get(`rules/${id}`, "", { headers })).body.items).toMatchObject([{ id: `${source}:b` }]);
  expect((await get(`rules/${id}`, "", { key: await pipeline.keyFor("other") })).status).toBe(404);
});

test("a rule's full window has room for a new item with no date", async () => {
  const source = await external();
  await put(source, Object.fromEntries(Array.from({ length: 600 }, (_, n) => [n, { ...day(3), title: "Sluice" }])));
  await put(source, { dated: { ...day(4), title: "Sluice" }, undated: { published_at: null, title: "Sluice" } });
  const { id } = (await pipeline.api("POST", "/api/v1/rules", { name: "Sluices", query: "sluice" })).body;
  expect(await lines(`rules/${id}`, "?window=2")).toEqual([`${source}:undated r1`, `${source}:dated r1`]);
});

test("a rule's past has the items that matched until an edit or an article changed them", async () => {
  const source = await external();
  const { id } = (await pipeline.api("POST", "/api/v1/rules", { name: "Herons", query: "heron" })).body;
  const heron = (number) => ({ ...day(number), title: "Heron" });
  await put(source, { a: heron(3), b: heron(2), c: { ...day(1), summary: "A heron" }, d: heron(4) });
  const before = await now();
  await put(source, { a: { ...day(3), title: "Crane" }, b: heron(9), d: null, e: heron(5) });
  await giveArticle(pipeline, source, "c", { text: "A crane", observed_at: Date.parse(await now()) * 1000 });
  const listed = async (query) => (await lines(`rules/${id}`, query)).map((line) => line.split(":")[1]);
  expect(await listed(`?at=${before}`)).toEqual(["a r1", "b r1", "c r1"]);
  expect(await listed(`?at=${before}&window=1`)).toEqual(["a r1"]);
  expect((await listed()).slice(0, 2)).toEqual(["b r2", "e r1"]);
});

test("a rule over very many sources is served as it would be source by source", async () => {
  const [tenant, key] = ["large", await pipeline.keyFor("large")];
  await pipeline.db.query("INSERT INTO sources (tenant_id, type) SELECT $1, 'external' FROM generate_series(1, 1000)", [
    tenant,
  ]);
  const [growing, complete] = [await growingFeed({ tenant }), await insertSource(pipeline.db, { tenant })];
  const { id } = (await pipeline.api("POST", "/api/v1/rules", { name: "Otters", query: "otter" }, { key })).body;
  const otter = (number) => ({ ...day(number), title: "Otter" });
  const snapshot = (query = "") => get(`rules/${id}`, `?window=2${query}`, { key });
  const etags = new Set();
  async function expectNew(...ids) {
    const { body, headers } = await snapshot();
    expect(body.items.map((item) => item.id.split(":")[1])).toEqual(ids);
    // A time makes it list every source.
    expect(body).toEqual((await snapshot("&at=2200-01-01")).body);
    expect(etags).not.toContain(headers.get("etag"));
    etags.add(headers.get("etag"));
  }

  await expectNew();
  await put(growing, { a: otter(5), b: otter(6), c: otter(7), d: day(8) });
  await expectNew("c", "b");
  await put(complete, { x: otter(1), y: otter(2), z: otter(3) });
  await expectNew("c", "b", "z", "y", "x");

  const [first, last] = diff(growing, { e: otter(9), c: null });
  await store(pipeline.db, [first]);
  await expectNew("c", "b", "z", "y", "x");
  await store(pipeline.db, [last]);
  await expectNew("e", "b", "z", "y", "x");

  await giveArticle(pipeline, growing, "d", { text: "An otter swam by." });
  await expectNew("e", "d", "z", "y", "x");
  await pipeline.db.query(`UPDATE source_readings SET feed = '{"complete": true}' WHERE source_id = $1`, [growing]);
  await expectNew("e", "d", "b", "a", "z", "y", "x");
  await pipeline.api("DELETE", `/api/v1/sources/${complete}`, undefined, { key });
  await expectNew("e", "d", "b", "a");

  await put(await external(), { other: otter(20) });
  const { headers } = await snapshot();
  expect([etags.has(headers.get("etag")), headers.get("freshet-stale")]).toEqual([true, "false"]);
  await pipeline.db.query("UPDATE source_readings SET cut_off = true WHERE source_id = $1", [growing]);
  expect((await snapshot()).headers.get("freshet-stale")).toBe("true");
});

test("another tenant's source is not found, and a bad query names its fault", async () => {
  const [own, foreign] = [await external(), await external({ tenant: "other" })];
  expect((await get(`sources/${foreign}`)).status).toBe(404);
  for (const [name, value] of Object.entries({ at: "soon", atAction: "1.5", window: "0", ataction: "1" })) {
    const { status, body } = await get(`sources/${own}`, `?${name}=${value}`);
    expect([status, body.detail]).toEqual([400, expect.stringContaining(name)]);
  }
});
