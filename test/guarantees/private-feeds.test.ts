import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { decodeBody } from "../../infra/http/content-encoding.ts";
import { startPipeline, until } from "../support/pipeline.ts";
import { sourcesOf } from "../support/polling.ts";
import { scriptedServer } from "../support/scripted-server.ts";
import { tablesHolding } from "../support/tables.ts";
import { startHub } from "../support/websub-hub.ts";

const TOKEN = "s3cr3t-first";
const QUERY = `?token=${TOKEN}`;

/** A site that answers only to the token, with what `pageAt` gives. */
async function setUp(pageAt: (url: URL) => string | Buffer, env = {}) {
  const site = await scriptedServer(({ url = "" }, response) => {
    if (url === "/robots.txt") return response.writeHead(404).end();
    if (!url.includes(`token=${TOKEN}`)) return response.writeHead(403).end();
    return response.end(pageAt(new URL(url, site.origin)));
  });
  const pipeline = await startPipeline({
    env: { FRESHET_SITE_RATE: "1000", FRESHET_MIN_INTERVAL_SECONDS: "1", ...env },
  });
  onTestFinished(pipeline.stop);
  async function expectNoToken() {
    const records = [...(await pipeline.values("snapshots")), ...(await pipeline.values("pages"))];
    const texts = records.map(({ body, compression, ...rest }) => [
      rest,
      body && String(decodeBody(body, compression)),
    ]);
    expect(JSON.stringify(texts)).not.toContain(TOKEN);
    expect(await tablesHolding(pipeline.db, TOKEN)).toEqual([]);
  }
  return { site, pipeline, sources: sourcesOf(pipeline), expectNoToken };
}

const feedOf = (head, entries) =>
  `<rss xmlns:a="http://www.w3.org/2005/Atom"><channel><title>Weirs</title>${head}${entries.join("")}</channel></rss>`;
const entryOf = (origin, n) => `<item><title>Weir ${n}</title><link>${origin}/post/${n}${QUERY}</link></item>`;

test("a private feed's pages are asked for with its token, and stored without it", async () => {
  const words = "<p>The weir at the mill was opened on Monday, after a winter of repairs to its gates and walls.</p>";
  const { site, pipeline, sources, expectNoToken } = await setUp(({ origin, pathname, href }) =>
    pathname === "/feed.xml"
      ? feedOf("", [entryOf(origin, 1)])
      : `<html><head><link rel="canonical" href="${href}"></head><body><article>${words.repeat(9)}<p>See <a href="${href}">this</a>.</p></article>`,
  );
  const { id } = await sources.add(`${site.origin}/feed.xml${QUERY}`, { full_text: true });
  await until(async () => (await sources.itemIds(id)).length > 0);
  await pipeline.api("POST", `/api/v1/sources/${id}/backfill`, {});
  await until(async () => (await pipeline.db.query("SELECT FROM articles")).length > 0);
  expect(site.requestsTo(`/post/1${QUERY}`)).toHaveLength(1);
  await expectNoToken();
});

test("a private feed's gap is filled from its older pages", async () => {
  let newest = 5;
  const { site, sources, expectNoToken } = await setUp(({ origin, searchParams }) => {
    const page = Number(searchParams.get("page"));
    const entries = [0, 1, 2, 3, 4].map((n) => entryOf(origin, newest - 5 * page - n));
    return feedOf(`<a:link rel="next" href="${QUERY}&amp;page=${page + 1}"/>`, entries);
  });
  const { id } = await sources.add(`${site.origin}/feed.xml${QUERY}`);
  newest = 17;
  await sources.refresh(id);
  await sources.refresh(id);
  await expect.poll(() => sources.itemIds(id)).toHaveLength(17);
  await expectNoToken();
});

test("a private index's parts are read, though they are gzip files", async () => {
  const { site, sources, expectNoToken } = await setUp(({ origin, pathname }) =>
    pathname === "/sitemap.xml"
      ? `<sitemapindex><sitemap><loc>${origin}/part.xml.gz${QUERY}</loc></sitemap></sitemapindex>`
      : gzipSync(`<urlset><url><loc>${origin}/post/1${QUERY}</loc></url></urlset>`),
  );
  const { id } = await sources.add(`${site.origin}/sitemap.xml${QUERY}`);
  await expect.poll(() => sources.itemIds(id)).toEqual([`${site.origin}/post/1?token=***`]);
  await expectNoToken();
});

test("a private feed's hub is given the whole topic", async () => {
  const publicUrl = "https://freshet.example";
  const hub = await startHub((callback) => callback.replace(publicUrl, pipeline.httpUrl));
  const { site, pipeline, sources, expectNoToken } = await setUp(
    ({ origin, href }) =>
      feedOf(`<a:link rel="hub" href="${hub.origin}"/><a:link rel="self" href="${href}"/>`, [entryOf(origin, 1)]),
    { FRESHET_PUBLIC_URL: publicUrl },
  );
  const url = `${site.origin}/feed.xml${QUERY}`;
  await sources.add(url);
  await expect.poll(() => hub.verified).toMatchObject([{ "hub.topic": url }]);
  await expectNoToken();
});

test("without a master key a token is refused, and a parameter that only looks like one is not", async () => {
  const { site, pipeline, expectNoToken } = await setUp(() => "", { TENANT_SECRETS_MASTER_KEY: "" });
  const post = (path, body) => pipeline.api("POST", `/api/v1/${path}`, body);
  const url = `${site.origin}/feed.xml${QUERY}`;
  for (const refused of [
    await post("sources", { url }),
    await post("imports", url),
    await post("config/apply", { file: `sources: ["${url}"]` }),
  ]) {
    expect(refused).toMatchObject({ status: 503, body: { detail: expect.stringContaining("MASTER_KEY is not set") } });
  }
  await expectNoToken();
  const lookAlike = { url: `${site.origin}/feed.xml?key=sports` };
  expect(await post("sources", lookAlike)).toMatchObject({ status: 201, body: lookAlike });
});
