import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createHttpClient } from "../../../infra/http/client.ts";
import { Unavailable } from "../../../infra/runtime/errors.ts";
import { start as startFetcher } from "../../../services/fetcher/service.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { sourcesOf } from "../../support/polling.ts";
import { scriptedServer } from "../../support/scripted-server.ts";
import { rss } from "../../support/web.ts";

let pipeline;
let sources: ReturnType<typeof sourcesOf>;
const http = createHttpClient({
  allowPrivate: ["127.0.0.0/8"],
  resolve: async () => [{ address: "127.0.0.1", family: 4 }],
});

beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api", "normalizer", "sink"] });
  sources = sourcesOf(pipeline);
});
afterEach(() => pipeline.db.query("UPDATE sources SET state = 'paused'"));
afterAll(() => Promise.all([pipeline.stop(), http.close()]));

/** A fetcher for which every name is this machine. */
async function fetcher(overrides = {}) {
  const service = await startFetcher({ ...pipeline.context, http, ...overrides });
  onTestFinished(() => service.stop());
  return service;
}

const feedOf = (title) => rss([{ id: "a", title }]);
const titleOf = async (id) => (await pipeline.db.query("SELECT title FROM items WHERE source_id = $1", [id]))[0]?.title;
const enlist = async (url) => (await sources.call("POST", "", { url })).id;

describe("politeness", () => {
  test("a 429 makes every subdomain of the site wait, and no other site", async () => {
    const { port, requests } = await scriptedServer(({ headers }, response) =>
      headers.host!.startsWith("ann.")
        ? response.writeHead(429, { "retry-after": "120" }).end()
        : response.end(feedOf("A")),
    );
    await fetcher();
    expect(await sources.add(`http://ann.shared.test:${port}/feed.xml`)).toMatchObject({
      last_error: expect.stringContaining("429"),
    });
    // A second fetcher knows of the pause only through the database.
    await fetcher();
    const bo = await enlist(`http://bo.shared.test:${port}/feed.xml`);
    await expect
      .poll(async () => Date.parse((await sources.show(bo)).next_check_at) - Date.now())
      .toBeGreaterThan(60_000);
    await sources.add(`http://apart.test:${port}/feed.xml`);
    expect(requests.map(({ headers }) => headers.host!.split(".")[0])).toEqual(["ann", "apart"]);
  });

  test("one route's 503 and Retry-After hold back that source alone", async () => {
    const { origin, requestsTo } = await scriptedServer(({ url }, response) =>
      url === "/a.xml" ? response.writeHead(503, { "retry-after": "1500" }).end() : response.end(feedOf("B")),
    );
    await fetcher();
    const a = await sources.add(`${origin}/a.xml`, { interval_seconds: 1 });
    const b = await sources.add(`${origin}/b.xml`, { interval_seconds: 1 });
    await sources.call("POST", "/refresh");
    await sources.polled(b.id, 3);
    expect(sources.secondsToNextCheck(a)).toBeGreaterThanOrEqual(1500);
    expect(requestsTo("/a.xml")).toHaveLength(1);
  });

  test("a short Retry-After is taken at its word, and the source heals by itself", async () => {
    const { origin, requests } = await scriptedServer((_, response) =>
      requests.length === 1 ? response.writeHead(429, { "retry-after": "1" }).end() : response.end(feedOf("A")),
    );
    await fetcher();
    expect(await sources.polled(await enlist(`${origin}/feed.xml`), 2)).toMatchObject({ health: "ok" });
  });

  test("a site that hangs gets four requests at once, and its long queue delays no other", async () => {
    const slow = await scriptedServer(() => undefined);
    const quick = await scriptedServer((_, response) => response.end(feedOf("Q")));
    await pipeline.db.query(
      "INSERT INTO sources (tenant_id, url) SELECT 'default', $1 || '/' || n || '.xml' FROM generate_series(1, 600) n",
      [slow.origin],
    );
    const [{ id }] = await pipeline.db.query(
      "INSERT INTO sources (tenant_id, url) VALUES ('default', $1) RETURNING id",
      [quick.origin],
    );
    await fetcher();
    await sources.polled(id);
    await expect.poll(() => slow.requests.length).toBe(4);
    await fetcher();
    await sources.refresh(id);
    expect(slow.requests).toHaveLength(4);
  });
});

describe("claims", () => {
  test("two fetchers poll each source once", async () => {
    const { port, requests } = await scriptedServer((_, response) => response.end(feedOf("A")));
    await Promise.all([fetcher(), fetcher()]);
    const rows = await pipeline.db.query(
      "INSERT INTO sources (tenant_id, url) SELECT 'default', 'http://www.site' || n || '.test:' || $1 || '/feed' FROM generate_series(1, 300) n RETURNING id",
      [port],
    );
    for (const { id } of rows) await sources.polled(id);
    expect(requests).toHaveLength(300);
  });

  /** A feed at A whose next version, B, reaches the log, though the fetcher never learns that it did. */
  async function publishedButUnsaved(afterSend) {
    const feed = { title: "A" };
    const { origin } = await scriptedServer(({ headers }, response) =>
      headers["if-none-match"] === feed.title
        ? response.writeHead(304).end()
        : response.setHeader("etag", feed.title).end(feedOf(feed.title)),
    );
    const { bus } = pipeline;
    const send = (topic, records) => bus.send(topic, records).then(() => feed.title === "B" && afterSend());
    const doomed = await fetcher({ bus: { ...bus, send } });
    const { id } = await sources.add(`${origin}/feed.xml`);
    feed.title = "B";
    await sources.call("POST", `/${id}/refresh`);
    await expect.poll(() => titleOf(id)).toBe("B");
    return { id, feed, doomed };
  }

  test("an expired claim is swept up, so A, B, A ends at A, and the zombie saves nothing", async () => {
    let thaw;
    const frozen = new Promise((resolve) => {
      thaw = resolve;
    });
    const { id, feed, doomed } = await publishedButUnsaved(() => frozen);
    // Stopping ends its renewals, and then waits for the send.
    const stopped = doomed.stop();
    feed.title = "A";
    await fetcher();
    await expect
      .poll(async () => {
        await pipeline.db.query(
          "UPDATE source_polls SET claimed_until = now() WHERE source_id = $1 AND etag IS NOT NULL AND claimed_until IS NOT NULL",
          [id],
        );
        return titleOf(id);
      })
      .toBe("A");
    await sources.polled(id, 2);
    thaw();
    await stopped;
    expect(await pipeline.db.query("SELECT etag, polls FROM source_polls WHERE source_id = $1", [id])).toEqual([
      { etag: "A", polls: 2 },
    ]);
  });

  test("a failed send clears the validators too", async () => {
    const { id, feed, doomed } = await publishedButUnsaved(() => Promise.reject(new Unavailable("No acknowledgement")));
    await doomed.stop();
    feed.title = "A";
    await fetcher();
    await expect.poll(() => titleOf(id)).toBe("A");
  });

  test("stopping gives claims back at once, and costs the source no failure", async () => {
    const { origin, requests } = await scriptedServer(
      (_, response) => requests.length > 1 && response.end(feedOf("A")),
    );
    const first = await fetcher();
    const id = await enlist(`${origin}/feed.xml`);
    await expect.poll(() => requests.length).toBe(1);
    await first.stop();
    expect(await pipeline.db.query("SELECT claimed_until FROM source_polls WHERE source_id = $1", [id])).toEqual([
      { claimed_until: null },
    ]);
    await fetcher();
    await sources.polled(id);
    expect(await sources.log(id)).toMatchObject([{ outcome: "changed" }]);
  });
});
