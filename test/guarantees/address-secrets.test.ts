import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { decodeBody } from "../../infra/http/content-encoding.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { backupsOf } from "../support/backups.ts";
import { runCli } from "../support/cli.ts";
import { replay, settleAlerts } from "../support/history.ts";
import { readTopic, startPipeline, until } from "../support/pipeline.ts";
import { createSandbox } from "../support/sandbox.ts";
import { tablesHolding } from "../support/tables.ts";
import { rss, startReceiver, startServer } from "../support/web.ts";

const [ONE, TWO, THREE] = ["s3cr3t-first", "s3cr3t-second", "s3cr3t-third"];

/** A site whose feeds repeat their address in every way, and answer only to a token. */
async function setUp(services?) {
  const state = { asked: [] as string[], ids: ["a"], isBroken: false };
  const site = await startServer(({ url }, response) => {
    state.asked.push(url);
    const own = (site.url + url).replaceAll("&", "&amp;");
    if (url.startsWith("/old")) return response.writeHead(301, { location: url.replace("old", "feed") }).end();
    if (!url.includes("token=s3cr3t")) return response.writeHead(403).end();
    if (state.isBroken) return response.end(`<html><title>Nothing at ${own}</title></html>`);
    const entries = state.ids.map(
      (id) => `<item><title>Weir ${id}</title><link>#${id}</link><enclosure url="${own}&amp;file=${id}"/></item>`,
    );
    const head = `<link>${own}</link><link xmlns="http://www.w3.org/2005/Atom" rel="self" href="${own}"/>`;
    response.writeHead(200, { link: `<${site.url + url}>; rel=self`, "content-encoding": "gzip" });
    response.end(
      gzipSync(rss([], { title: `Results for ${own}` }).replace("</channel>", `${head}${entries.join("")}</channel>`)),
    );
  });
  const sandbox = await createSandbox({ env: { FRESHET_SITE_RATE: "1000" } });
  onTestFinished(async () => void (await Promise.all([site.stop(), sandbox.remove()])));
  const pipeline = await startPipeline({ sandbox, services });
  onTestFinished(pipeline.stop);
  const call = async (method, path, body?) => (await pipeline.api(method, `/api/v1${path}`, body)).body;
  const urlOf = (token, path = "feed") => `${site.url}/${path}.xml?channel_id=UC1&token=${token}`;
  return { ...pipeline, pipeline, state, call, urlOf };
}

test("a token reaches its site and nothing else, through a move, errors, a replay and a rebuild", async () => {
  const { pipeline, sandbox, db, bus, state, call, urlOf } = await setUp();
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  await call("POST", "/channels", { type: "webhook", url: receiver.url });
  await call("POST", "/rules", { name: "Weirs", include_keywords: ["weir"] });
  const refreshUntil = (isDone) => until(async () => (await call("POST", "/sources/1/refresh")) && isDone());

  const shown = [await call("POST", "/sources", { url: urlOf(ONE, "old"), title: urlOf(ONE) })];
  await refreshUntil(async () => (await call("GET", "/sources/1")).url === urlOf("***"));
  state.ids.unshift("b");
  await refreshUntil(() => receiver.received.length > 0);
  expect(await replay(pipeline)).toMatchObject({ counts: { changed: 0, added: 0 } });
  state.isBroken = true;
  await refreshUntil(async () => (await call("GET", "/dead-letters")).data.length > 0);
  await settleAlerts(pipeline);

  const items = (await call("GET", "/items")).data;
  expect(items.map(({ url }) => url)).toContain(`${urlOf("***")}#b`);
  const paths = [
    "sources",
    "sources/1/fetches",
    "sources/export",
    "config",
    "dead-letters",
    "dead-letters/1",
    "notices",
    "alerts",
  ];
  for (const path of [...paths, "items/1/trace", "items/1/revisions/1/snapshot", "overview"]) {
    const { status, body } = await pipeline.api("GET", `/api/v1/${path}`);
    expect(status, path).toBe(200);
    shown.push(body);
  }
  const records = (await Promise.all(TOPIC_NAMES.map((topic) => readTopic(bus, topic)))).flat();
  const stored = records.flatMap(({ key, value, headers }) => [key, value, ...Object.values(headers)].map(String));
  const bodies = (await pipeline.values("snapshots")).map(({ body, compression }) =>
    String(decodeBody(body, compression)),
  );
  expect(JSON.stringify([shown, items, receiver.received, stored, bodies])).not.toContain(ONE);
  expect(await tablesHolding(db, ONE)).toEqual([]);

  await pipeline.stop();
  await backupsOf(sandbox).drop();
  expect(await runCli(["rebuild"], sandbox.env)).toMatchObject({ code: 0 });
  Object.assign(state, { isBroken: false, ids: ["c", "b", "a"] });
  const rebuilt = await startPipeline({ sandbox });
  onTestFinished(rebuilt.stop);
  await until(async () => (await rebuilt.db.query("SELECT FROM items")).length === 3);
  expect(await runCli(["rebuild", "--check"], sandbox.env)).toMatchObject({ code: 0 });
  expect(state.asked.filter((url) => !url.endsWith(ONE))).toEqual([]);
});

test("a masked address never takes the place of the whole one, and two tokens are two sources", async () => {
  const { db, context, state, call, urlOf } = await setUp(["api"]);
  const wholes = async () =>
    (await db.query("SELECT * FROM sources WHERE state = 'active' ORDER BY id")).map((row) =>
      context.secrets.open(row.tenant_id, row.url_sealed),
    );
  const importing = async (url) => {
    const answer = await call(
      "POST",
      "/imports",
      `<opml><body><outline xmlUrl="${url.replace("&", "&amp;")}"/></body></opml>`,
    );
    if (answer.id) await call("POST", `/imports/${answer.id}/confirm`, {});
    return answer;
  };
  for (const token of [ONE, ONE]) await call("POST", "/sources", { url: urlOf(token) });
  await importing(urlOf(TWO));
  await expect.poll(wholes).toEqual([urlOf(ONE), urlOf(TWO)]);
  const [, { id }] = (await call("GET", "/sources")).data;

  await call("PATCH", `/sources/${id}`, { url: urlOf("***"), title: "Second" });
  await call("POST", "/rules", { name: "Second only", query: "weir", source_ids: [id] });
  const file = await call("GET", "/config");
  expect(file).toContain(`token=***#source-${id}`);
  expect(await call("POST", "/config/apply", { file, prune: true })).toMatchObject({ changes: [] });
  const spelledOut = file.replace(`***#source-${id}`, TWO);
  expect(await call("POST", "/config/apply", { file: spelledOut, prune: true })).toMatchObject({ changes: [] });
  const preview = await call("POST", "/sources/preview", { url: urlOf("***"), source_id: id });
  expect(preview.choices).toMatchObject([{ url: urlOf("***"), item_count: 1 }]);
  expect(JSON.stringify([preview, file])).not.toContain("s3cr3t");
  expect(state.asked).toEqual([`/feed.xml?channel_id=UC1&token=${TWO}`]);

  for (const refused of [
    await call("POST", "/sources", { url: urlOf("***") }),
    await call("PATCH", "/sources/1", { url: urlOf("***").replace("127.0.0.1", "127.0.0.2") }),
    await call("POST", "/config/apply", { file: `sources: ["${urlOf("***")}"]`, prune: true }),
    await importing(urlOf("***")),
  ]) {
    expect(refused.detail).toContain("masked");
  }
  expect(await wholes()).toEqual([urlOf(ONE), urlOf(TWO)]);

  await call("PATCH", "/sources/1", { url: `${urlOf("***")}&limit=5` });
  await call("PATCH", `/sources/${id}`, { url: urlOf(THREE) });
  expect(await wholes()).toEqual([`${urlOf(ONE)}&limit=5`, urlOf(THREE)]);
  expect(await tablesHolding(db, "s3cr3t")).toEqual([]);
});
