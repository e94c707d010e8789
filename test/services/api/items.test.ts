import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { settle } from "../../support/history.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { insertSource, itemRecord, nextStamp, sendSnapshot, store } from "../../support/records.ts";
import { rss } from "../../support/web.ts";

const script = '<script xmlns="http://www.w3.org/1999/xhtml">alert(1)</script>';
const first = rss([{ id: "a", title: "Weir shut", description: script }], { complete: true });
const second = Buffer.from(
  rss([{ id: "a", title: "Écluse", description: script }], { complete: true }).replace("?>", ' encoding="latin1"?>'),
  "latin1",
);

let pipeline;
let path;
let id;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["normalizer", "sink", "api"] });
  const { db, bus } = pipeline;
  const source = await insertSource(db);
  await sendSnapshot(bus, source, first);
  const snapshot = {
    source_id: source,
    observed_at: nextStamp(),
    url: "https://example.com/",
    status: 200,
    headers: {},
  };
  const value = bus.codec.encode("snapshot", { ...snapshot, compression: "gzip", body: gzipSync(second) });
  await bus.send("snapshots", [{ key: String(source), value }]);
  await sendSnapshot(bus, source, rss([], { complete: true }));
  await settle(pipeline);
  [{ id }] = await db.query("SELECT id FROM item_heads");
  path = `/api/v1/items/${id}/revisions`;
});
afterAll(() => pipeline.stop());

test("a withdrawn item still has its revisions, each with what it changed, across pages", async () => {
  const { body } = await pipeline.api("GET", `${path}?limit=2`);
  expect(body.data).toMatchObject([
    { revision: 3, change: "withdrawn", item: null },
    { revision: 2, origin: "live", fields: [{ field: "title", before: "Weir shut", after: "Écluse" }] },
  ]);
  expect((await pipeline.api("GET", `${path}?cursor=${body.next_cursor}`)).body).toMatchObject({
    data: [{ revision: 1, change: "created", origin: "backlog" }],
    next_cursor: null,
  });
});

test("a snapshot comes back byte for byte, as a download that no browser runs", async () => {
  const headers = { authorization: `Bearer ${pipeline.key}` };
  const response = await fetch(`${pipeline.httpUrl}${path}/2/snapshot`, { headers });
  expect(Buffer.from(await response.arrayBuffer())).toEqual(second);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": expect.stringMatching(/^attachment/),
    "content-security-policy": expect.stringMatching(/^sandbox/),
    "x-content-type-options": "nosniff",
  });
});

test("another tenant finds neither, and a written item has no snapshot", async () => {
  const { api, db } = pipeline;
  const key = await pipeline.keyFor("acme");
  for (const url of [path, `${path}/1/snapshot`]) expect((await api("GET", url, undefined, { key })).status).toBe(404);
  expect((await api("GET", `${path}/4/snapshot`)).status).toBe(404);
  const [{ itemId }] = await store(db, [itemRecord(await insertSource(db, { type: "external" }), "x")]);
  expect((await api("GET", `/api/v1/items/${itemId}/revisions/1/snapshot`)).body.detail).toMatch(/no snapshot/);
});

test("the commands show the same", async () => {
  const { stdout } = await runCli(["items", "revisions", `${id}`], pipeline.env);
  expect(stdout).toMatch(/Revision 1: created.*- title: Weir shut\n {2}\+ title: Écluse\nRevision 3: withdrawn/s);
  expect((await runCli(["items", "snapshot", `${id}`, "--revision", "1"], pipeline.env)).stdout).toBe(first);
});
