// What a user sees of feeds that misbehave, through every service.
import { afterAll, beforeAll, expect, test } from "vitest";
import { backupsOf } from "../../support/backups.ts";
import { runCli } from "../../support/cli.ts";
import { replay, settleAlerts, whileRunning } from "../../support/history.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { sourcesOf } from "../../support/polling.ts";
import { documentOf } from "../../support/publishers/stage.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { scriptedServer } from "../../support/scripted-server.ts";

const env = { FRESHET_SITE_RATE: "1000" };
const SERVICES: any = ["api", "fetcher", "normalizer", "sink", "matcher", "notifier"];
let pipeline, sources;
beforeAll(async () => {
  pipeline = await startPipeline({ env });
  sources = sourcesOf(pipeline);
  await pipeline.api("POST", "/api/v1/rules", { name: "floods", query: "flood", tags: ["watched"] });
});
afterAll(() => pipeline.stop());

const get = async (path, from = pipeline) => (await from.api("GET", `/api/v1${path}`)).body;
const watched = { tags: ["watched"] };

async function alertsOf(id) {
  await settleAlerts(pipeline);
  return (await get(`/alerts?source_id=${id}&held=false`)).data.map(({ item }) => item.title);
}

test("an entry that comes while the address is edited alerts, and another feed's entries do not", async () => {
  const documents = { "/feed?token=old": ["a"], "/feed?token=new": ["b", "a"], "/other": ["c"] };
  const { origin } = await scriptedServer((request, response) =>
    response.end(documentOf(documents[request.url!].map((guid) => ({ guid, title: `Flood ${guid}` })))),
  );
  const { id } = await sources.add(`${origin}/feed?token=old`, watched);
  await settleAlerts(pipeline);
  for (const [polls, path] of ["/feed?token=new", "/other"].entries()) {
    await sources.call("PATCH", `/${id}`, { url: origin + path });
    await sources.polled(id, polls + 2);
    expect(await alertsOf(id)).toEqual(["Flood b"]);
  }
  expect(await sources.itemIds(id)).toEqual(["a", "b", "c"]);
});

test("each revision is explained, and one that a new kind makes is no news", async () => {
  let title = "Calm";
  const { origin } = await scriptedServer((_, response) => response.end(documentOf([{ guid: "a", title }])));
  const { id } = await sources.add(`${origin}/feed.xml`, watched);
  for (title of ["Flood", "Flood eases", "Flood"]) await sources.refresh(id);
  await sources.call("PATCH", `/${id}`, { kind: "post" });
  await sources.polled(id, 5);
  expect(await alertsOf(id)).toEqual(["Flood"]);
  const [item] = (await get(`/items?source_id=${id}`)).data;
  const { outcome, revisions } = await get(`/items/${item.id}/explanation`);
  expect([outcome, ...revisions.map((one) => one.outcome)]).toEqual([
    "alerted",
    "no_match",
    "alerted",
    "no_news",
    "no_news",
    "backlog",
  ]);
  const explained = await runCli(["rules", "explain", String(item.id), "--revision", "4"], pipeline.env);
  expect(explained.stdout).toContain("went back to an earlier wording");
});

test("a podcast moves to the address that it names once a feed is there, and says so until then", async () => {
  let isReady = false;
  const { origin } = await scriptedServer((request, response) => {
    if (request.url === "/new" && !isReady) return response.writeHead(404).end();
    const entries = (request.url === "/new" ? ["b", "a"] : ["a"]).map((guid) => ({ guid, title: `Flood ${guid}` }));
    response.end(
      documentOf(entries).replace("<item>", `<itunes:new-feed-url>${origin}/new</itunes:new-feed-url><item>`),
    );
  });
  const { id } = await sources.add(`${origin}/old.xml`, watched);
  expect((await sources.refresh(id)).warnings).toEqual([expect.stringMatching(/has moved to .*\/new.*404/)]);
  isReady = true;
  await pipeline.db.query("UPDATE source_polls SET move_tried_at = now() - interval '1 day'");
  for (let polls = 0; polls < 3; polls++) await sources.refresh(id);
  await expect.poll(() => alertsOf(id)).toEqual(["Flood b"]);
  expect(await sources.show(id)).toMatchObject({ url: `${origin}/new`, warnings: [] });
});

test("a source says that no rule covers it and that its encoding is in doubt, until that is mended", async () => {
  const { origin } = await scriptedServer((_, response) =>
    response
      .writeHead(200, { "content-type": "text/xml; charset=iso-8859-1" })
      .end(documentOf([{ guid: "a", title: "Café" }])),
  );
  const { id, warnings } = await sources.add(`${origin}/feed.xml`);
  expect(warnings).toEqual([expect.stringContaining("cannot raise an alert"), expect.stringContaining("disagree")]);
  expect((await pipeline.api("PATCH", `/api/v1/sources/${id}`, { encoding: "utf-9" })).status).toBe(400);
  await runCli(["sources", "edit", String(id), "--encoding", "utf-8", "--tag", "Watched"], pipeline.env);
  expect(await sources.polled(id, 2)).toMatchObject({ warnings: [], last_error: null });
  await expect.poll(async () => (await get(`/items?source_id=${id}`)).data).toMatchObject([{ title: "Café" }]);
});

test("items whose links change at each poll keep their ids and authors through a replay and a rebuild", async () => {
  let session = 0;
  const entryOf = (name) => ({
    title: `Flood at ${name}`,
    link: `https://example.com/view?id=${name}&sid=${session}`,
    text: `${session} views`,
    event: "@riverdesk",
  });
  const { origin } = await scriptedServer((_, response) =>
    response.end(documentOf(["weir", "lock", "quay"].map(entryOf))),
  );
  const sandbox = await createSandbox({ env });
  const found = async (running) => {
    await settleAlerts(running);
    const { data } = await get("/items?q=author:riverdesk", running);
    return data.map(({ id, revision, summary }) => ({ id, revision, summary })).sort((a, b) => a.id - b.id);
  };
  const each = (revision, summary) => [1, 2, 3].map((id) => ({ id, revision, summary }));
  try {
    await whileRunning(
      sandbox,
      async (running) => {
        const own = sourcesOf(running);
        const { id } = await own.add(`${origin}/feed.xml`);
        let since;
        for (session = 1; session < 7; session++) {
          if (session === 3) since = new Date();
          await own.refresh(id);
        }
        expect([await found(running), (await own.show(id)).warnings.length]).toEqual([each(4, "3 views"), 2]);
        for (let polls = 0; polls < 5; polls++) await own.refresh(id);
        expect(await found(running)).toEqual(each(5, "7 views"));
        expect((await replay(running, { since, prune: true })).counts).toMatchObject({
          ambiguous: 0,
          added: 0,
          changed: 0,
          withdrawn: 0,
        });
      },
      SERVICES,
    );
    expect((await runCli(["rebuild", "--check"], sandbox.env)).code).toBe(0);
    await backupsOf(sandbox).drop();
    session++;
    expect((await runCli(["rebuild"], sandbox.env)).code).toBe(0);
    await whileRunning(
      sandbox,
      async (running) => {
        await expect
          .poll(() => running.db.query("SELECT id, revision, summary FROM items ORDER BY id"))
          .toEqual(each(6, "8 views"));
        expect(await running.db.query("SELECT DISTINCT extras FROM revisions")).toEqual([
          { extras: { authors: ["@riverdesk"] } },
        ]);
      },
      SERVICES,
    );
  } finally {
    await sandbox.remove();
  }
});
