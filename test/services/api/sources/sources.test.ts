import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startPipeline } from "../../../support/pipeline.ts";
import { sourcesOf } from "../../../support/polling.ts";
import { scriptedServer } from "../../../support/scripted-server.ts";
import { rss } from "../../../support/web.ts";

let pipeline;
let sources: ReturnType<typeof sourcesOf>;

beforeAll(async () => {
  pipeline = await startPipeline({
    services: ["api", "fetcher", "normalizer", "sink"],
    env: { FRESHET_ALLOW_PRIVATE: "127.0.0.1/32" },
  });
  sources = sourcesOf(pipeline);
});
afterAll(() => pipeline.stop());

const FEED = rss([{ id: "a" }]);
const post = (body) => pipeline.api("POST", "/api/v1/sources", body);
const link = (href) => `<link rel="alternate" type="application/rss+xml" href="${href}">`;

/** Serves the given documents, as HTML unless they are XML. */
const site = (documents, host?) =>
  scriptedServer(({ url }, response) => {
    const body = documents[url!];
    response
      .writeHead(body ? 200 : 404, { "content-type": body?.startsWith("<?xml") ? "text/xml" : "text/html" })
      .end(body);
  }, host);

describe("adding", () => {
  test("another spelling is the same source, and its tags are added", async () => {
    const { origin, port } = await site({ "/feed.xml": FEED });
    const first = await post({ url: `${origin}/feed.xml`, tags: ["Coast"] });
    const again = await post({ url: `feed://127.0.0.1:${port}/feed.xml/#top`, tags: ["coast", "Tides"] });
    expect([first.status, again.status]).toEqual([201, 200]);
    expect(again.body).toMatchObject({ id: first.body.id, url: `${origin}/feed.xml`, tags: ["Coast", "Tides"] });
  });

  test("a site's page gives its feed, passing over a not-found page that is served with 200", async () => {
    const { origin, port } = await site({
      "/": `<html><head>${link("/atom.xml")}${link("/news")}</head></html>`,
      "/atom.xml": "<html><body>Nothing here</body></html>",
      "/news": FEED,
    });
    expect(await sources.add(`127.0.0.1:${port}`)).toMatchObject({
      url: `${origin}/news`,
      health: "ok",
      format: expect.any(String),
    });
  });

  test("a Mastodon profile gives its feed", async () => {
    const { origin } = await site({ "/@ann": "<html><body>An app</body></html>", "/@ann.rss": FEED });
    expect((await sources.add(`${origin}/@ann`)).url).toBe(`${origin}/@ann.rss`);
  });

  test("a page with no feed is refused, unless discovery is off", async () => {
    const { origin } = await site({
      "/": "<html><body>Hello</body></html>",
      "/atom.xml": "<html><body>Nothing here</body></html>",
    });
    expect(await post({ url: origin })).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining("not a feed") },
    });
    expect(await sources.add(origin, { discover: false })).toMatchObject({ health: "no_feed" });
  });

  test("an address with nothing at it is refused, and one that names a feed is checked when asked", async () => {
    const { origin } = await site({ "/there.xml": FEED, "/list.json": '[{"id": 1, "title": "Weir shut"}]' });
    const refusal = { status: 422, body: { detail: expect.stringContaining("has nothing at this address") } };
    expect(await post({ url: `${origin}/nwes` })).toMatchObject(refusal);
    expect(await post({ url: `${origin}/nwes.xml`, discover: true })).toMatchObject(refusal);
    expect((await post({ url: `${origin}/list.json`, discover: true })).body).toMatchObject({ can_preview: true });
    expect((await post({ url: `${origin}/there.xml`, discover: true })).status).toBe(201);
    expect((await post({ url: `${origin}/nwes`, discover: false })).status).toBe(201);
  });

  test("a page that was not checked when it was added is replaced by its feed at the first poll", async () => {
    const { origin } = await site({
      "/": `<html>${link("/news")}</html>`,
      "/about": `<html>${link("/news")}</html>`,
      "/news": FEED,
    });
    const { id, url } = await sources.add(origin, { discover: false });
    expect(url).toBe(`${origin}/news`);
    expect(await sources.add(`${origin}/about`, { discover: false })).toMatchObject({
      health: "gone",
      last_error: `This page's feed is already source ${id}`,
    });
  });

  test("a private address is refused with the setting's name, also behind a redirect", async () => {
    const inner = await site({ "/feed.xml": FEED }, "127.0.0.2");
    const outer = await scriptedServer((_, response) =>
      response.writeHead(302, { location: `${inner.origin}/feed.xml` }).end(),
    );
    const explained = expect.stringContaining("FRESHET_ALLOW_PRIVATE");
    expect(await post({ url: `${inner.origin}/feed.xml` })).toMatchObject({ status: 422, body: { detail: explained } });
    expect(await sources.add(`${outer.origin}/feed.xml`)).toMatchObject({ health: "failing", last_error: explained });
    expect(inner.requests).toEqual([]);
  });

  test.each([
    [{}, /^url must be given/],
    [{ url: "my feeds" }, /not a web address/],
    [{ type: "external", interval_seconds: 5 }, /never polled/],
    [{ url: "x", interval_seconds: 0 }, /interval_seconds/],
    [{ url: "x", headers: { Host: "a" } }, /must not set Host/],
    [{ url: "x", headers: { "X-A": "a\r\nb" } }, /one line/],
  ])("%j is refused with its cause", async (body, cause) => {
    expect(await post(body)).toMatchObject({ status: 400, body: { detail: expect.stringMatching(cause) } });
  });

  test("an external source is never polled", async () => {
    const { body } = await post({ type: "external", title: "Gauges" });
    expect(body).toMatchObject({ url: null, health: null, next_check_at: null });
    expect((await pipeline.api("POST", `/api/v1/sources/${body.id}/refresh`)).status).toBe(409);
  });
});

test("secrets reach their origin, are stored and shown nowhere in the clear, and do not follow an edit elsewhere", async () => {
  const [home, away] = [await site({ "/feed.xml": FEED }), await site({ "/feed.xml": FEED })];
  const source = await sources.add(`http://jo:hunter2@127.0.0.1:${home.port}/feed.xml`, {
    headers: { "X-Token": "hunter3" },
  });
  expect(home.requests[0]!.headers).toMatchObject({
    authorization: `Basic ${btoa("jo:hunter2")}`,
    "x-token": "hunter3",
  });
  expect(source).toMatchObject({ url: `${home.origin}/feed.xml`, has_basic_auth: true, header_names: ["X-Token"] });
  const stored = await pipeline.db.query(
    "SELECT encode(basic_auth_sealed || headers_sealed, 'escape') FROM source_secrets",
  );
  expect(
    JSON.stringify([source, stored, await pipeline.values("sources"), await pipeline.values("snapshots")]),
  ).not.toContain("hunter");

  const move = (more) =>
    pipeline.api("PATCH", `/api/v1/sources/${source.id}`, { url: `${away.origin}/feed.xml`, ...more });
  expect((await move({})).body.detail).toMatch(/stored user and password, or the headers. Give them again, or remove/);
  expect((await move({ basic_auth: null })).body.detail).toMatch(/stored headers/);
  expect(await sources.show(source.id)).toMatchObject({ url: source.url, has_basic_auth: true });
  await move({ basic_auth: null, headers: null });
  expect(await sources.polled(source.id, 2)).toMatchObject({ has_basic_auth: false, header_names: [] });
  expect(JSON.stringify(away.requests[0]!.headers)).not.toMatch(/authorization|token/);
});

test("an edit of the kind reaches the stored items, and an address in use is refused", async () => {
  const { origin } = await site({ "/a.xml": FEED, "/b.xml": FEED });
  const [a, b] = [
    await sources.add(`${origin}/a.xml`, { title: "Mine", tags: ["x"] }),
    await sources.add(`${origin}/b.xml`),
  ];
  expect(await sources.call("PATCH", `/${a.id}`, { kind: "video", title: null })).toMatchObject({ tags: ["x"] });
  await expect
    .poll(() => pipeline.db.query("SELECT kind FROM items WHERE source_id = $1", [a.id]))
    .toEqual([{ kind: "video" }]);
  expect((await sources.show(a.id)).title).toBe("River news");
  expect(await pipeline.api("PATCH", `/api/v1/sources/${a.id}`, { url: b.url })).toMatchObject({
    status: 409,
    body: { source_id: b.id },
  });
});

test("another spelling of the address goes on live, and a complete feed elsewhere replaces every earlier item", async () => {
  const documents = { "/a.xml": FEED, "/all.xml": rss([{ id: "z" }], { complete: true }) };
  const { origin } = await site(documents);
  const { id } = await sources.add(`${origin}/a.xml`);
  documents["/a.xml/"] = rss([{ id: "b" }]);
  await sources.call("PATCH", `/${id}`, { url: `${origin}/a.xml/` });
  await expect.poll(() => sources.itemIds(id)).toEqual(["a", "b"]);
  await sources.polled(id, 2);
  await sources.call("PATCH", `/${id}`, { url: `${origin}/all.xml` });
  await expect.poll(() => sources.itemIds(id)).toEqual(["z"]);
  const created = await pipeline.db.query(
    "SELECT origin FROM revisions JOIN item_heads h ON h.id = item_id WHERE source_id = $1 AND change = 'created' ORDER BY seq",
    [id],
  );
  expect(created.map(({ origin }) => origin)).toEqual(["backlog", "live", "backlog"]);
});

test("removing keeps the items, and adding again revives the id, with what it missed as backlog", async () => {
  const documents = { "/feed.xml": FEED };
  const { origin } = await site(documents);
  const { id, url } = await sources.add(`${origin}/feed.xml`);
  await expect.poll(() => sources.itemIds(id)).toEqual(["a"]);
  await sources.call("DELETE", `/${id}`);
  expect((await pipeline.api("GET", `/api/v1/sources/${id}`)).status).toBe(404);
  expect(await sources.itemIds(id)).toEqual(["a"]);
  documents["/feed.xml"] = rss([{ id: "b" }, { id: "a" }]);
  expect(await post({ url })).toMatchObject({ status: 201, body: { id } });
  const origins = () =>
    pipeline.db.query("SELECT origin FROM revisions JOIN item_heads h ON h.id = item_id WHERE source_id = $1", [id]);
  await expect.poll(origins).toEqual([{ origin: "backlog" }, { origin: "backlog" }]);
});

test("a tenant lists, pages and changes only its own sources", async () => {
  const { origin } = await site({ "/1.xml": FEED, "/2.xml": FEED });
  const theirs = await sources.add(`${origin}/1.xml`);
  const key = await pipeline.keyFor("other");
  const other = async (method, path, body?) => pipeline.api(method, `/api/v1/sources${path}`, body, { key });
  const ids: number[] = [];
  for (const name of ["1", "2"])
    ids.push((await other("POST", "", { url: `${origin}/${name}.xml`, tags: [`T${name}`] })).body.id);
  expect(ids).not.toContain(theirs.id);
  const first = (await other("GET", "?limit=1")).body;
  const second = (await other("GET", `?limit=1&cursor=${first.next_cursor}`)).body;
  expect([first.data[0].id, second.data[0].id, second.next_cursor]).toEqual([...ids, null]);
  for (const filter of ["tag=t2", "q=2.XML"])
    expect((await other("GET", `?${filter}`)).body.data).toMatchObject([{ id: ids[1] }]);
  expect((await other("POST", "/refresh")).body).toEqual({ count: 2, waiting: 0, waiting_until: null });
  for (const [method, path, body] of [
    ["GET", ""],
    ["GET", "/fetches"],
    ["PATCH", "", {}],
    ["DELETE", ""],
    ["POST", "/pause"],
    ["POST", "/refresh"],
  ]) {
    expect((await other(method, `/${theirs.id}${path}`, body)).status).toBe(404);
  }
});

test("the fetch log says which answers were no feed, also after the feed is back", async () => {
  const documents = { "/feed.xml": FEED };
  const { id } = await sources.add(`${(await site(documents)).origin}/feed.xml`);
  documents["/feed.xml"] = "<!doctype html><html><body>Back soon</body></html>";
  await sources.refresh(id);
  await sources.refresh(id);
  const errors = async () => (await sources.log(id)).map(({ error }) => error);
  expect(await errors()).toEqual([expect.stringContaining("HTML"), expect.stringContaining("HTML"), null]);
  documents["/feed.xml"] = FEED;
  await sources.refresh(id);
  expect(await errors()).toEqual([null, expect.any(String), expect.any(String), null]);
});
