import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "../../../../infra/kafka/client.ts";
import { startWebhookReceiver } from "../../../support/channels/webhook.ts";
import { runCli } from "../../../support/cli.ts";
import { feedWithFault, replay, settle } from "../../../support/history.ts";
import { isDrained, startPipeline, until } from "../../../support/pipeline.ts";
import { insertSource, nextStamp, sendSnapshot } from "../../../support/records.ts";
import { play, snapshotOf } from "../../../support/snapshots.ts";
import { countRows, titles } from "../../../support/tables.ts";
import { rss } from "../../../support/web.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["normalizer", "sink", "matcher", "notifier", "api"] });
});
afterAll(() => pipeline.stop());

const a = { id: "a", title: "Weir shut" };
const b = { id: "b", title: "Ferry late" };
const c = { id: "c", title: "Lock drained" };
const NOTHING = { added: 0, changed: 0, withdrawn: 0, orphaned: 0, deferred: 0, ambiguous: 0 };

const garble = (item) => Object.assign(item, { title: "garbled" });
const misname = (item) => Object.assign(item, { external_id: `wrong-${item.external_id}` });

async function feed(source, document, fault?) {
  await (fault ? feedWithFault(pipeline, source, document, fault) : sendSnapshot(pipeline.bus, source, document));
  await settle(pipeline);
}

test("a faulty normalizer corrupts titles and ids, traffic goes on, and replay mends exactly those items", async () => {
  const { db, api, bus } = pipeline;
  const [sound, garbled, misnamed] = [await insertSource(db), await insertSource(db), await insertSource(db)];
  const source_ids = [sound, garbled, misnamed];
  await feed(sound, rss([a, b]));
  await feed(garbled, rss([a, b]), garble);
  await feed(misnamed, rss([a, b]), (item) => item.external_id === "a" && misname(item));
  await feed(garbled, rss([c, { ...b, title: "Ferry on time" }]));

  const receiver = await startWebhookReceiver();
  await api("POST", "/api/v1/channels", { type: "webhook", url: receiver.url });
  await api("POST", "/api/v1/rules", { name: "weirs", include_keywords: ["weir"], source_ids });
  const revisions = await countRows(db, "revisions");

  const preview = await replay(pipeline, { source_ids });
  expect(preview).toMatchObject({ state: "done", snapshots: 4, aged_out_before: null, fields: { title: 1 } });
  expect(preview.counts).toEqual({ ...NOTHING, added: 1, changed: 1, orphaned: 1, unchanged: 5 });
  expect((await api("GET", `/api/v1/replays/${preview.id}/differences`)).body.data).toMatchObject([
    { action: "change", external_id: "a", fields: [{ field: "title", before: "garbled", after: "Weir shut" }] },
    { action: "add", source_id: misnamed, external_id: "a", item_id: null },
  ]);
  expect(await countRows(db, "revisions")).toBe(revisions);

  const running = replay(pipeline, { source_ids, apply: true, prune: true });
  await sendSnapshot(bus, sound, rss([{ id: "d", title: "New weir planned" }, a, b]));
  expect((await running).counts).toMatchObject({ ...NOTHING, added: 1, changed: 1, withdrawn: 1 });
  await settle(pipeline);
  expect(await titles(db, garbled)).toEqual({ a: "Weir shut", b: "Ferry on time", c: "Lock drained" });
  expect(await titles(db, misnamed)).toEqual({ a: "Weir shut", b: "Ferry late" });
  expect(await countRows(db, "revisions")).toBe(revisions + 4);

  await until(() => isDrained(bus, "changes", "matcher"));
  await expect.poll(() => receiver.alerts().map((alert) => alert.item.title)).toEqual(["New weir planned"]);
  expect(await countRows(db, "alerts")).toBe(1);
  await receiver.close();

  expect((await replay(pipeline, { source_ids, apply: true, prune: true })).counts).toMatchObject(NOTHING);
  expect(await countRows(db, "revisions")).toBe(revisions + 4);
});

test("an entry that never changed is mended, though the fault came with a later snapshot", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a]));
  await feed(source, rss([b, a]), garble);
  await replay(pipeline, { source_ids: [source], apply: true });
  expect(await titles(pipeline.db, source)).toEqual({ a: "Weir shut", b: "Ferry late" });
});

test("a range in the past makes no item older, and prunes nothing that came later", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a, b]), garble);
  const middle = new Date();
  await feed(source, rss([c, { ...a, title: "Weir open" }]));
  const done = await replay(pipeline, { source_ids: [source], until: middle, apply: true, prune: true });
  expect(done.snapshots).toBe(1);
  expect(await titles(pipeline.db, source)).toEqual({ a: "Weir open", b: "Ferry late", c: "Lock drained" });
});

test("an edit that was missed, and undone after the range, is not applied", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a]));
  await feed(source, rss([{ ...a, title: "Weir open" }]), (item) => Object.assign(item, { external_id: "missed" }));
  const until = new Date();
  await feed(source, rss([b]));
  expect((await replay(pipeline, { source_ids: [source], until })).counts.changed).toBe(0);
  expect((await replay(pipeline, { source_ids: [source] })).counts.changed).toBe(1);
});

test("a snapshot feed takes its new mapping, and a snapshot that went backwards stays refused", async () => {
  const source = await insertSource(pipeline.db);
  const plays = (scorer) => [play("p", { content: { scorer } })];
  const stale = snapshotOf(plays("Nobody"));
  await feed(source, snapshotOf(plays("Heron")));
  const since = new Date();
  await feed(source, stale);
  await pipeline.db.query(`UPDATE sources SET mapping = '{"title": "scorer"}' WHERE id = $1`, [source]);
  for (const range of [{}, { since }]) {
    expect(await replay(pipeline, { source_ids: [source], ...range, apply: true })).toMatchObject({ unreadable: 1 });
    expect(Object.values(await titles(pipeline.db, source))).toEqual(["Heron"]);
  }
});

test("a late snapshot at the start of the range makes no item older", async () => {
  const source = await insertSource(pipeline.db);
  const early = nextStamp();
  await feed(source, rss([{ ...a, title: "Weir open" }]));
  const since = new Date();
  await sendSnapshot(pipeline.bus, source, rss([a]), { stamp: early });
  await feed(source, rss([b]));
  expect((await replay(pipeline, { source_ids: [source], since, apply: true })).counts).toMatchObject(NOTHING);
  expect((await replay(pipeline, { source_ids: [source], apply: true })).counts).toMatchObject(NOTHING);
});

test("entries that share a guid keep their ids when the range begins after they met", async () => {
  const source = await insertSource(pipeline.db);
  const twin = { id: "a", title: "Bridge opens", link: "https://example.com/bridge" };
  await feed(source, rss([a]));
  await feed(source, rss([twin, a]));
  const since = new Date();
  await feed(source, rss([b, twin, a]));
  const { counts } = await replay(pipeline, { source_ids: [source], since, prune: true });
  expect(counts).toEqual({ ...NOTHING, unchanged: 3 });
});

test("entries that share a guid are mended, found again, and pruned when the guid was a bug's", async () => {
  const { db } = pipeline;
  const source_ids = [await insertSource(db), await insertSource(db), await insertSource(db)];
  const twins = rss([a, { id: "a", title: "Bridge opens", link: "https://example.com/bridge" }]);
  const marks = ["0123456789ab", "ba9876543210"];
  await feed(source_ids[0], twins, garble);
  await feed(source_ids[1], twins, (item) => Object.assign(item, { external_id: "a" }));
  await feed(source_ids[2], rss([a, b]), (item) => Object.assign(item, { external_id: `bug#${marks.pop()}` }));
  await replay(pipeline, { source_ids, apply: true, prune: true });
  const stored = async (source) => Object.values(await titles(db, source)).sort();
  expect(await Promise.all(source_ids.map(stored))).toEqual([
    ["Bridge opens", "Weir shut"],
    ["Bridge opens", "Weir shut"],
    ["Ferry late", "Weir shut"],
  ]);
});

test("a page that is no feed is counted, and prunes nothing", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a]));
  await feed(source, "<!doctype html><html><body>Back soon</body></html>");
  expect(await replay(pipeline, { source_ids: [source], prune: true })).toMatchObject({
    snapshots: 1,
    unreadable: 1,
    counts: NOTHING,
  });
});

test("a complete feed has only its live items changed, and its next poll settles which it has", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a, b, c], { complete: true }));
  const document = rss([a, b], { complete: true });
  await feed(source, document);
  await feed(source, document, (item) => (item.external_id === "a" ? garble(item) : misname(item)));
  const done = await replay(pipeline, { source_ids: [source], apply: true, prune: true });
  expect(done.counts).toMatchObject({ ...NOTHING, changed: 1, deferred: 1 });
  await feed(source, document);
  expect(await titles(pipeline.db, source)).toEqual({ a: "Weir shut", b: "Ferry late" });
});

test("a tenant replays, and sees, only its own", async () => {
  const { db, api } = pipeline;
  const key = await pipeline.keyFor("acme");
  const [ours, theirs] = [await insertSource(db), await insertSource(db, { tenant: "acme" })];
  await feed(ours, rss([a]), garble);
  await feed(theirs, rss([a]), garble);
  expect((await api("POST", "/api/v1/replays", { source_ids: [ours] }, { key })).status).toBe(404);
  expect((await api("POST", "/api/v1/replays", { every_tenant: true }, { key })).status).toBe(403);

  const all = await replay(pipeline, { every_tenant: true, source_ids: [ours, theirs] });
  expect(all.counts.changed).toBe(2);
  for (const other of [key, await pipeline.keyFor("default", "read")]) {
    expect((await api("GET", `/api/v1/replays/${all.id}/differences`, undefined, { key: other })).status).toBe(404);
  }
  const own = await replay(pipeline, { apply: true }, { key });
  expect([await titles(db, ours), await titles(db, theirs)]).toEqual([{ a: "garbled" }, { a: "Weir shut" }]);
  expect((await api("GET", "/api/v1/replays", undefined, { key })).body.data).toMatchObject([{ id: own.id }]);
});

test("a bad range is refused by name", async () => {
  const post = async (body) => (await pipeline.api("POST", "/api/v1/replays", body)).body.detail;
  expect(await post({ since: "soon" })).toMatch(/^since must be a time/);
  expect(await post({ since: "2026-03-02", until: "2026-03-01" })).toMatch(/^until must be later/);
});

test("the command previews by default, shows fields as plain text, and applies when told to", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a]), (item) => Object.assign(item, { title: "\u001b[2Jgone" }));
  const preview = await runCli(["replay", "--source", String(source), "--since", "1h"], pipeline.env);
  expect(preview.stdout).toContain("  - title:  [2Jgone\n  + title: Weir shut");
  expect(preview.stdout).toMatch(/`freshet replay apply \d+` makes these changes/);
  const applied = await runCli(["replay", "--source", String(source), "--apply", "--json"], pipeline.env);
  const { id, counts } = JSON.parse(applied.stdout);
  expect(counts.changed).toBe(1);
  expect(await titles(pipeline.db, source)).toEqual({ a: "Weir shut" });
  expect(JSON.parse((await runCli(["replay", "list", "--json"], pipeline.env)).stdout)[0].id).toBe(id);
});

test("applying a preview makes the changes that it showed, no others, and once", async () => {
  const { db, api } = pipeline;
  const [garbled, rekinded] = [await insertSource(db), await insertSource(db)];
  await feed(garbled, rss([a, b]), garble);
  await feed(rekinded, rss([a, b, c]));
  const preview = await replay(pipeline, { source_ids: [garbled, rekinded] });
  expect(preview).toMatchObject({ can_apply: true, counts: { changed: 2 } });
  await db.query("UPDATE sources SET kind = 'video' WHERE id = $1", [rekinded]);

  const narrowed = await runCli(["replay", "apply", String(preview.id), "--source", "1"], pipeline.env);
  expect(narrowed).toMatchObject({ code: 1, stderr: "error: replay apply does not take --source\n" });
  const { stdout } = await runCli(["replay", "apply", String(preview.id)], pipeline.env);
  expect(stdout).toMatch(/2 changed.*Left alone: 3 differences that the preview did not show/s);
  expect(await titles(db, garbled)).toEqual({ a: "Weir shut", b: "Ferry late" });
  expect(await db.query("SELECT FROM items WHERE source_id = $1 AND kind = 'video'", [rekinded])).toEqual([]);
  const { applied_as, can_apply } = (await api("GET", `/api/v1/replays/${preview.id}`)).body;
  expect(can_apply).toBe(false);
  expect((await api("POST", `/api/v1/replays/${preview.id}/apply`)).body).toMatchObject({
    status: 409,
    detail: `This preview has been applied already, as replay ${applied_as}.`,
  });
});

test("it says when part of the range has aged out, and so does an item's snapshot", async () => {
  const { db, bus, api, context } = pipeline;
  const source = await insertSource(db);
  await feed(source, rss([a]));
  const admin = createClient(context.settings, context.log).kafka.admin();
  await admin.connect();
  await admin.fetchTopicOffsets(bus.topicName("snapshots"));
  const partitions = (await bus.admin.ranges("snapshots")).map(({ partition, to }) => ({ partition, offset: `${to}` }));
  await admin.deleteTopicRecords({ topic: bus.topicName("snapshots"), partitions }).finally(admin.disconnect);
  await feed(source, rss([b]));

  const { stdout } = await runCli(["replay", "--source", String(source), "--prune"], pipeline.env);
  expect(stdout).toMatch(/1 snapshot read.*0 withdrawn.*Part of the range has aged out/s);
  expect((await replay(pipeline, { source_ids: [source], since: new Date() })).aged_out_before).toBeNull();
  const [{ id }] = await db.query("SELECT id FROM items WHERE source_id = $1 AND external_id = 'a'", [source]);
  expect((await api("GET", `/api/v1/items/${id}/revisions/1/snapshot`)).status).toBe(410);
});
