import { afterAll, beforeAll, expect, test } from "vitest";
import { readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { play, snapshotOf } from "../../support/snapshots.ts";
import { rss, startServer } from "../../support/web.ts";

const services = ["fetcher", "normalizer", "sink", "matcher", "api"] as any;
const answers = new Map<string, { status: number; body: string }>();
let [first, second, origin]: any[] = [];

beforeAll(async () => {
  origin = await startServer((request, response) => {
    const { status, body } = answers.get(request.url) ?? { status: 404, body: "" };
    response.writeHead(status).end(body);
  });
  [first, second] = await Promise.all([startPipeline({ services }), startPipeline({ services })]);
});
afterAll(() => Promise.all([first.stop(), second.stop(), origin.stop()]));

const serve = (path, body, status = 200) => answers.set(path, { status, body }) && origin.url + path;

async function follow(pipeline, url, settings = {}) {
  const { body } = await pipeline.api("POST", "/api/v1/sources", { url, interval_seconds: 1, ...settings });
  expect(body).toHaveProperty("id");
  return body.id;
}

const snapshot = (pipeline, source) => pipeline.api("GET", `/api/v1/sources/${source}/snapshot?full_text=true`);
const isStale = async (pipeline, source) => (await snapshot(pipeline, source)).headers.get("freshet-stale") === "true";
const items = (pipeline, source) =>
  pipeline.db.query(
    `SELECT external_id, title, url, author, summary, thumbnail_url, published_at, kind, full_text, categories
     FROM items WHERE source_id = $1 ORDER BY external_id`,
    [source],
  );
const titles = async (pipeline, source) => (await items(pipeline, source)).map(({ title }) => title);

test("a snapshot feed is kept through errors, withdrawn from by absence, mapped, searched, matched and reset", async () => {
  const player = { id: "e", kind: "player", displayName: "Ottoline Quay" };
  const plays = [play("a", { entities: [player], content: { lead: "Mapped" } }), play("b")];
  const old = snapshotOf([]);
  const source = await follow(first, serve("/pulse", snapshotOf(plays)));
  await expect.poll(() => titles(first, source)).toEqual(["Play a", "Play b"]);
  expect((await first.api("GET", "/api/v1/items?q=ottoline")).body.data).toMatchObject([{ external_id: "a" }]);

  for (const [body, status] of [
    [old],
    ["", 404],
    [snapshotOf(plays).slice(0, -80)],
    [snapshotOf(undefined)],
  ] as any[]) {
    serve("/pulse", body, status);
    await until(() => isStale(first, source));
    expect((await snapshot(first, source)).body).toMatchObject({ fixtureId: "0042", feedKey: "pulse", items: plays });
    serve("/pulse", snapshotOf(plays));
    await until(async () => !(await isStale(first, source)));
  }

  serve("/pulse", snapshotOf(plays.slice(0, 1)));
  await first.api("PATCH", `/api/v1/sources/${source}`, { mapping: { title: "content.lead" } });
  await expect.poll(() => titles(first, source)).toEqual(["Mapped"]);
  expect((await readTopic(first.bus, "items")).findLast(({ key }) => key === `${source}:b`).value).toBeNull();

  await first.api("POST", "/api/v1/rules", { name: "Player", include_keywords: ["Ottoline Quay"] });
  serve("/pulse", snapshotOf([plays[0], play("c", { entities: [player], publishedAt: new Date().toISOString() })]));
  const alerts = async () => (await first.api("GET", "/api/v1/alerts")).body.data;
  await expect.poll(alerts).toMatchObject([{ item: { external_id: "c" } }]);

  const earlier = serve("/pulse?atAction=1", snapshotOf([play("z")], { snapshotAt: "2020-01-01T00:00:00Z" }));
  await first.api("PATCH", `/api/v1/sources/${source}`, { url: earlier });
  await expect.poll(() => titles(first, source)).toEqual(["Play z"]);
});

test("a second freshet that follows the first converges through edits, withdrawals and outages", async () => {
  const picture = { id: "p", kind: "image", href: "../p.png", mediaType: "image/png", altText: "" };
  function publish(titlesById) {
    const entries = Object.entries(titlesById);
    const description = `1 &amp;lt; 2 ${"and so on ".repeat(80)}`;
    return [
      serve(
        "/v1/game",
        snapshotOf(entries.map(([id, headline]) => play(id, { content: { headline }, assets: [picture] }))),
      ),
      serve(
        "/v1/news",
        rss(
          entries.map(([id, title]) => ({ id, title, description })),
          { complete: true },
        ),
      ),
    ];
  }
  const pairs: number[][] = [];
  for (const url of publish({ a: "A", b: "B", c: "C" })) {
    const source = await follow(first, url);
    const headers = { authorization: `Bearer ${await first.keyFor("default", "read")}` };
    pairs.push([
      source,
      await follow(second, `${first.httpUrl}/api/v1/sources/${source}/snapshot?full_text=true`, { headers }),
    ]);
  }
  async function converges(expected) {
    for (const [source, copy] of pairs) {
      await expect.poll(() => titles(second, copy)).toEqual(expected);
      expect(await items(second, copy)).toEqual(await items(first, source));
      expect((await snapshot(second, copy)).body.items).toEqual((await snapshot(first, source)).body.items);
    }
  }
  await converges(["A", "B", "C"]);
  publish({ a: "A2", c: "C", d: "D" });
  await converges(["A2", "C", "D"]);

  // The first goes away, and comes back at the same address with its data.
  const { sandbox, httpUrl } = first;
  const remove = sandbox.remove;
  sandbox.remove = async () => undefined;
  await first.stop();
  await until(() => isStale(second, pairs[0]![1]));
  expect(await titles(second, pairs[0]![1])).toEqual(["A2", "C", "D"]);
  publish({ b: "B2", d: "D" });
  const restarted = await startPipeline({ services, sandbox, env: { FRESHET_PORT: new URL(httpUrl).port } });
  first = { ...restarted, stop: () => restarted.stop().then(remove) };
  await converges(["B2", "D"]);
  publish({});
  await converges([]);
});
