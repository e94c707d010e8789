import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startPipeline } from "../../support/pipeline.ts";
import { sourcesOf } from "../../support/polling.ts";
import { scriptedServer } from "../../support/scripted-server.ts";
import { headline, listingPage, range, sitemap, sitemapIndex, sitePage } from "../../support/sites.ts";

let pipeline;
let sources: ReturnType<typeof sourcesOf>;

beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api", "fetcher", "normalizer", "sink"] });
  sources = sourcesOf(pipeline);
});
afterAll(() => pipeline.stop());

async function site(documents) {
  const server = await scriptedServer(({ url }, response) => {
    const document = documents[url!] ?? ((answer) => answer.writeHead(404).end());
    if (typeof document === "function") document(response);
    else response.writeHead(200, /^<!doctype/.test(document) ? { "content-type": "text/html" } : {}).end(document);
  });
  return { ...server, documents };
}

/** The addresses that came as news, once the source has `count` items. */
async function newsOf(id, count) {
  await expect.poll(async () => (await sources.itemIds(id)).length).toBe(count);
  const rows = await pipeline.db.query(
    "SELECT external_id FROM revisions JOIN item_heads h ON h.id = item_id WHERE h.source_id = $1 AND origin = 'live' ORDER BY 1",
    [id],
  );
  return rows.map((row) => row.external_id.replace(/.*\//, ""));
}

test("a site with no feed is followed by its sitemaps, of which only new parts are read", async () => {
  const { origin, documents, requests } = await site({ "/": sitePage("Hello"), "/robots.txt": "Sitemap: /index.xml" });
  const parts = range(1, 29).map((day) => [`${origin}/${day}.xml.gz`, `2020-01-${String(day).padStart(2, "0")}`]);
  const publish = (day, entries) =>
    Object.assign(documents, { [`/${day}.xml.gz`]: gzipSync(sitemap(entries)), "/index.xml": sitemapIndex(parts) });
  for (const day of range(1, 29)) publish(day, [[`${origin}/a${day}`, "2020-01-01"]]);
  const { id, ...source } = await sources.add(origin);
  expect(source).toMatchObject({ url: `${origin}/index.xml`, format: "sitemap", health: "ok" });
  expect(await newsOf(id, 10)).toEqual([]);

  const asked = async () => {
    const from = requests.length;
    expect(await sources.refresh(id)).toMatchObject({ health: "ok" });
    return requests.slice(from).map(({ url }) => url);
  };
  expect(await asked()).toEqual(["/index.xml"]);
  const today = new Date().toISOString();
  parts[0]![1] = today;
  parts.push([`${origin}/29.xml.gz`, today], [`${origin}/gone.xml`, today]);
  publish(1, [
    [`${origin}/a1`, "2020-01-01"],
    [`${origin}/late`, today],
  ]);
  publish(29, [[`${origin}/fresh`]]);
  expect((await asked()).sort()).toEqual(["/1.xml.gz", "/29.xml.gz", "/gone.xml", "/index.xml"]);
  expect(await newsOf(id, 13)).toEqual(["fresh", "late"]);
  await asked();
  expect((await sources.log(id))[0].outcome).toBe("unchanged");
});

test("a listing page is previewed, followed, and survives a redesign without a flood", async () => {
  const { origin, documents } = await site({ "/press": listingPage(range(0, 6)) });
  const url = `${origin}/press`;
  expect(await pipeline.api("POST", "/api/v1/sources", { url })).toMatchObject({
    status: 422,
    body: { can_preview: true },
  });
  const { choices } = await sources.call("POST", "/preview", { url });
  expect(choices[0]).toMatchObject({ url, format: "page", item_count: 6, items: { 0: { title: headline(0) } } });
  expect((await sources.call("GET", "?q=/press")).data).toEqual([]);

  const { id, ...source } = await sources.add(url, { reader: { type: "page" } });
  expect(source).toMatchObject({ reader: { type: "page" }, health: "ok", title: "Harbour news" });
  const poll = (html) => sources.refresh(Object.assign(documents, { "/press": html }) && id);
  await poll(listingPage(range(0, 7)));
  expect(await poll(listingPage(range(20, 26), { folder: "stories" }))).toMatchObject({
    health: "ok",
    last_error: expect.stringContaining("redesign"),
  });
  await expect.poll(() => sources.notices(id)).toEqual(["source_changed"]);
  const table = `<table>${range(40, 46)
    .map((n) => `<tr><td><a href="/r/${n}">${headline(n)}</a>`)
    .join("")}</table>`;
  expect(await poll(sitePage(table))).toMatchObject({
    health: "no_feed",
    last_error: expect.stringContaining("Choose it again"),
  });
  await sources.call("PATCH", `/${id}`, { reader: { type: "page" } });
  expect(await newsOf(id, 19)).toEqual(["report-number-6"]);
});

test("a JSON list is guessed, and another mapping starts a new backlog", async () => {
  const rows = range(1, 3).map((n) => ({ id: n, slug: `s${n}`, title: headline(n) }));
  const { origin } = await site({ "/api": JSON.stringify({ data: rows }) });
  const { choices } = await sources.call("POST", "/preview", { url: `${origin}/api` });
  expect(choices).toMatchObject([{ reader: { type: "json", items: "data" }, mapping: { id: "id", title: "title" } }]);
  const { id } = await sources.add(`${origin}/api`, { reader: choices[0].reader });
  await sources.call("PATCH", `/${id}`, { mapping: { id: "slug", title: "slug" } });
  expect(await newsOf(id, 4)).toEqual([]);
  const refused = await pipeline.api("PATCH", `/api/v1/sources/${id}`, { reader: { type: "page", items: "a[" } });
  expect(refused).toMatchObject({ status: 400, body: { detail: expect.stringContaining("not a CSS selector") } });
});

test("a declared feed that is down is named, and no sitemap takes its place", async () => {
  const { origin, documents } = await site({
    "/": sitePage("Hello", '<link rel="alternate" type="application/rss+xml" href="/news">'),
    "/news": (response) => response.writeHead(503).end(),
    "/sitemap.xml": sitemap([]),
  });
  const down = expect.stringMatching(/declares a feed at .*\/news, but it cannot be read: .*HTTP 503/);
  expect(await pipeline.api("POST", "/api/v1/sources", { url: origin })).toMatchObject({
    status: 422,
    body: { detail: down },
  });
  const { id, last_error } = await sources.add(origin, { discover: false });
  expect(last_error).toEqual(down);
  documents["/news"] = "<rss><channel></channel></rss>";
  expect(await sources.refresh(id)).toMatchObject({ url: `${origin}/news`, health: "ok" });
});

test.each([
  [403, { "cf-mitigated": "challenge" }, "", /Cloudflare challenge/],
  [403, { "content-encoding": "gzip" }, gzipSync('<div id="cf-error-details">'), /Cloudflare block/],
  [522, { server: "cloudflare" }, "", /cannot be reached by Cloudflare/],
  [403, { server: "cloudflare" }, "Members only", /refuses to serve/],
])("a refusal with %i and %j is named", async (status, headers, body, reason) => {
  const { origin } = await site({ "/feed.xml": (response) => response.writeHead(status, headers).end(body) });
  expect((await sources.add(`${origin}/feed.xml`)).last_error).toMatch(reason);
});

test("an import carries over readers and pauses, and lists what it dropped", async () => {
  const { origin } = await site({ "/press": listingPage(range(0, 3)) });
  const opml = `<opml><body><outline type="HTML+XPath" xmlUrl="${origin}/press" frss:xPathItem="//div[@class='teaser']"/>
    <outline xmlUrl="${origin}/a.xml" miniflux:disabled="true"/><outline type="XML+XPath" xmlUrl="${origin}/b.xml"/></body></opml>`;
  const { body } = await pipeline.api("POST", "/api/v1/imports", opml);
  expect(body).toMatchObject({ new_items: 2, invalid_items: 1, noted_items: 1 });
  await pipeline.api("POST", `/api/v1/imports/${body.id}/confirm`);
  const items = async (query = "") => (await pipeline.api("GET", `/api/v1/imports/${body.id}/items${query}`)).body.data;
  await expect.poll(async () => (await items())[0].status).toBe("imported");
  expect(await newsOf((await items())[0].source_id, 3)).toEqual([]);
  expect(await sources.show((await items("?noted=true"))[0].source_id)).toMatchObject({ state: "paused" });
});
