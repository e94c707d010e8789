import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { decodeItemRecord } from "../../../schemas/item-record.ts";
import { isDrained, readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, nextStamp, sendSnapshot } from "../../support/records.ts";
import { play, snapshotOf } from "../../support/snapshots.ts";
import { rss } from "../../support/web.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["normalizer", "sink"] });
});
afterAll(() => pipeline.stop());

async function feed(source, ...documents) {
  for (const document of documents) await sendSnapshot(pipeline.bus, source, document);
  await settled();
}

async function settled() {
  await until(() => isDrained(pipeline.bus, "snapshots", "normalizer"));
  await until(() => isDrained(pipeline.bus, "items", "sink"));
}

const history = async (source) =>
  (
    await pipeline.db.query(
      `SELECT concat_ws(' ', r.origin, r.change, h.external_id, r.title) AS line
       FROM revisions r JOIN item_heads h ON h.id = r.item_id WHERE h.source_id = $1 ORDER BY r.seq`,
      [source],
    )
  ).map((row) => row.line);

async function itemRecords(source) {
  const records = await readTopic(pipeline.bus, "items");
  const own = records.filter((record) => record.key.startsWith(`${source}:`));
  return Promise.all(own.map((record) => decodeItemRecord(pipeline.bus.codec, record)));
}

const a = { id: "a", title: "Weir shut" };
const b = { id: "b", title: "Ferry late" };

test("the first poll is backlog, and after it only what is new or different flows", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a]), rss([b, a]), rss([b, a]), rss([{ ...b, title: "Ferry on time" }]));
  expect(await history(source)).toEqual([
    "backlog created a Weir shut",
    "live created b Ferry late",
    "live revised b Ferry on time",
  ]);
  expect(await itemRecords(source)).toHaveLength(3);
});

test("each change is published with its number, and the source with its feed's title", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a], { title: "Tide tables" }));
  const [{ seq, id }] = await pipeline.db.query(
    "SELECT seq, h.id FROM revisions r JOIN item_heads h ON h.id = item_id WHERE source_id = $1",
    [source],
  );
  await expect
    .poll(async () => (await pipeline.values("changes")).filter((change) => change.source_id === source))
    .toMatchObject([
      { seq, item_id: id, change: "created", origin: "backlog", tenant: "default", item: { title: "Weir shut" } },
    ]);
  await expect
    .poll(async () => (await pipeline.values("sources")).findLast((value) => value.id === source))
    .toMatchObject({ feed_title: "Tide tables", version: 2 });
});

test("an empty first poll ends the backlog", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([]), rss([a]));
  expect(await history(source)).toEqual(["live created a Weir shut"]);
});

test("a snapshot that arrives behind a newer one is skipped", async () => {
  const source = await insertSource(pipeline.db);
  const early = nextStamp();
  await feed(source, rss([a]));
  await sendSnapshot(pipeline.bus, source, rss([{ ...a, title: "Weir open" }, b]), { stamp: early });
  await settled();
  expect(await history(source)).toEqual(["backlog created a Weir shut"]);
});

test("a page that is no feed is a dead letter, withdraws nothing, and blocks nothing", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a], { complete: true }), "<!doctype html><html><body>Back soon</body></html>");
  expect(await pipeline.db.query("SELECT error FROM source_readings WHERE source_id = $1", [source])).toEqual([
    { error: expect.stringMatching(/HTML/) },
  ]);
  expect(
    await pipeline.db.query("SELECT stage, tenant_id, topic FROM dead_letters WHERE source_id = $1", [source]),
  ).toEqual([{ stage: "normalizer", tenant_id: "default", topic: "snapshots" }]);
  await feed(source, rss([b, a], { complete: true }));
  expect(await history(source)).toEqual(["backlog created a Weir shut", "live created b Ferry late"]);
});

test("of two partitions' snapshots at one offset, only the bad one is a dead letter", async () => {
  const stopped = await startPipeline({ services: [] });
  onTestFinished(stopped.stop);
  const [good, bad] = [await insertSource(stopped.db), await insertSource(stopped.db)];
  await sendSnapshot(stopped.bus, good, rss([a]));
  await sendSnapshot(stopped.bus, bad, "<!doctype html><html><body>Back soon</body></html>");
  expect((await readTopic(stopped.bus, "snapshots")).map(({ offset }) => offset)).toEqual([0, 0]);

  const started = await startPipeline({ services: ["normalizer"], sandbox: stopped.sandbox });
  onTestFinished(started.stop);
  await until(() => isDrained(started.bus, "snapshots", "normalizer"));
  expect(await started.db.query("SELECT source_id FROM dead_letters")).toEqual([{ source_id: bad }]);
});

test("a record that is not Avro is a dead letter, and its neighbours are read", async () => {
  const source = await insertSource(pipeline.db);
  await Promise.all([
    sendSnapshot(pipeline.bus, source, rss([a])),
    pipeline.bus.send("snapshots", [{ key: String(source), value: Buffer.alloc(20_000, 7) }]),
    sendSnapshot(pipeline.bus, source, rss([b])),
  ]);
  await settled();
  expect(await history(source)).toHaveLength(2);
  expect(
    await pipeline.db.query("SELECT octet_length(payload) AS bytes, error FROM dead_letters WHERE source_id = $1", [
      source,
    ]),
  ).toEqual([{ bytes: 8192, error: expect.stringMatching(/not Avro/) }]);
});

test("a complete feed withdraws what it lacks, but not when it is cut off", async () => {
  const source = await insertSource(pipeline.db);
  const onlyB = rss([b], { complete: true });
  await feed(source, rss([a], { complete: true }), onlyB.slice(0, onlyB.indexOf("</channel>")));
  expect(await history(source)).toEqual(["backlog created a Weir shut", "live created b Ferry late"]);
  await feed(source, onlyB);
  expect((await history(source)).slice(2)).toEqual(["live withdrawn a"]);
  expect((await itemRecords(source)).map((record) => record.provenance.ends_diff)).toEqual([true, false, false, true]);
});

test("a snapshot feed that was dated far in the future flows again once its clock is right", async () => {
  const source = await insertSource(pipeline.db);
  const of = (id, year) => snapshotOf([play(id)], { snapshotAt: `${year}-01-01T00:00:00Z` });
  await feed(source, of("wrong", 2999), of("lagging", 2998), of("right", 2026), of("lagging", 2025));
  expect(await pipeline.db.query("SELECT external_id FROM items WHERE source_id = $1", [source])).toEqual([
    { external_id: "right" },
  ]);
  expect(await pipeline.db.query("SELECT error FROM dead_letters WHERE source_id = $1", [source])).toEqual([
    { error: expect.stringContaining("2025") },
  ]);
});

test("with its fingerprints lost, a complete feed still withdraws, and repeats nothing", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a, b], { complete: true }));
  await pipeline.db.query("DELETE FROM source_readings WHERE source_id = $1", [source]);
  await feed(source, rss([b], { complete: true }));
  expect((await history(source)).slice(2)).toEqual(["backlog withdrawn a"]);
});

test("when another normalizer saves first, the snapshot is compared again", async () => {
  const source = await insertSource(pipeline.db);
  await feed(source, rss([a]));
  await pipeline.db.transaction(async (tx) => {
    await tx.query("UPDATE source_readings SET token = DEFAULT, fingerprints = NULL WHERE source_id = $1", [source]);
    await sendSnapshot(pipeline.bus, source, rss([b, a]));
    await until(async () => (await itemRecords(source)).length === 2);
  });
  await settled();
  expect((await itemRecords(source)).map((record) => record.externalId)).toEqual(["a", "b", "b", "a"]);
  expect(await history(source)).toHaveLength(2);
});

test("a removed source's snapshots are dropped", async () => {
  const source = await insertSource(pipeline.db);
  await pipeline.db.query("UPDATE sources SET state = 'removed' WHERE id = $1", [source]);
  await feed(source, rss([a]));
  expect(await itemRecords(source)).toEqual([]);
});
