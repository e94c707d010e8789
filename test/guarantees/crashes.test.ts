// Each test kills or stalls a stage at the worst moment for one guarantee. The notifier's (5) are in
// services/notifier/copies.test.ts, and no stage bears on tenancy (10), which is in services/api/tenancy.test.ts.
import { expect, test } from "vitest";
import { encodeItemRecord } from "../../schemas/item-record.ts";
import { isDrained, readTopic } from "../support/pipeline.ts";
import { itemRecord, nextStamp, sendSnapshot, store } from "../support/records.ts";
import { rss } from "../support/web.ts";
import { setScene } from "./scene.ts";

const sendItems = (bus, ...records) =>
  bus.send(
    "items",
    records.map((record) => encodeItemRecord(bus.codec, record)),
  );
const drained = (bus, topic, group) => expect.poll(() => isDrained(bus, topic, group)).toBe(true);

test("1: a snapshot becomes items though its normalizer died before the broker had them", async () => {
  const { bus, sourceId, spawn, loseWrites, replace, revisions } = await setScene(["sink"]);
  const normalizer = await spawn("normalizer");
  await Promise.all([loseWrites("record"), sendSnapshot(bus, sourceId, rss([{ id: "a" }]))]);
  await normalizer.kill();
  expect(await readTopic(bus, "items")).toEqual([]);

  await replace("normalizer");
  await expect.poll(revisions).toEqual(["Item a 1 backlog"]);
});

test("2 and 3: a sink that died between its commit and Kafka leaves one row, and the event still goes out", async () => {
  const { bus, sourceId, spawn, loseWrites, replace, revisions, values } = await setScene([]);
  const sink = await spawn("sink");
  const versions = ["First", "Second"].map((title) => itemRecord(sourceId, "a", { title }));
  await Promise.all([loseWrites("offset"), sendItems(bus, ...versions)]);
  await sink.kill();
  expect(await revisions()).toEqual(["First 1 live", "Second 2 live"]);
  expect(await values("changes")).toEqual([]);

  await replace("sink");
  await drained(bus, "items", "sink");
  await expect.poll(() => values("changes")).toMatchObject([{ seq: 1 }, { seq: 2 }]);
  expect(await revisions()).toEqual(["First 1 live", "Second 2 live"]);
});

test("4: a matcher that died after raising an alert does not raise it again", async () => {
  const { api, bus, sourceId, spawn, loseWrites, replace, values } = await setScene(["sink", "api"]);
  for (const name of ["flood", "weir"]) await api("POST", "/api/v1/rules", { name, include_keywords: [name] });
  const matcher = await spawn("matcher");
  await Promise.all([loseWrites("offset"), sendItems(bus, itemRecord(sourceId, "a", { title: "Flood at the weir" }))]);
  await matcher.kill();

  await replace("matcher");
  await drained(bus, "changes", "matcher");
  await expect.poll(() => values("alerts")).toMatchObject([{ matches: [{ name: "flood" }, { name: "weir" }] }]);
  expect((await api("GET", "/api/v1/alerts")).body.data).toHaveLength(1);
});

test("6: a backlog that is read twice, because its normalizer died, is backlog both times", async () => {
  const { bus, db, sourceId, spawn, stallAt, replace, revisions, api } = await setScene(["sink", "matcher", "api"]);
  await api("POST", "/api/v1/rules", { name: "All", include_keywords: ["item"] });
  const normalizer = await spawn("normalizer");
  await stallAt(
    "source_readings IN EXCLUSIVE MODE",
    () => sendSnapshot(bus, sourceId, rss([{ id: "old" }])),
    (dropStatement) => normalizer.kill().then(dropStatement),
  );

  await replace("normalizer");
  await sendSnapshot(bus, sourceId, rss([{ id: "new" }, { id: "old" }]));
  await expect.poll(revisions).toEqual(["Item old 1 backlog", "Item new 1 live"]);
  expect(await readTopic(bus, "items")).toHaveLength(3);
  await expect
    .poll(() => db.query("SELECT title FROM alerts JOIN items ON items.id = item_id"))
    .toEqual([{ title: "Item new" }]);
});

test("7: a sink that wakes with an old record in hand does not undo what its successor stored", async () => {
  const { bus, db, sourceId, spawn, stallAt, replace, revisions } = await setScene([]);
  const zombie = await spawn("sink");
  await stallAt(
    "sources IN EXCLUSIVE MODE",
    () => sendItems(bus, itemRecord(sourceId, "a", { title: "Old" })),
    () => zombie.child.kill("SIGSTOP"),
  );
  await replace("sink");
  await sendItems(bus, itemRecord(sourceId, "a", { title: "New" }));
  await expect.poll(revisions).toEqual(["Old 1 live", "New 2 live"]);

  zombie.child.kill("SIGCONT");
  // It joins the group again only once it has finished the batch that it held.
  await expect.poll(() => bus.admin.members("sink")).toBe(2);
  expect(await db.query("SELECT title, revision FROM items")).toEqual([{ title: "New", revision: 2 }]);
  await drained(bus, "items", "sink");
});

test("8: while a sink that died has stored half of a document, the one before is served", async () => {
  const { api, bus, sourceId, spawn, replace, revisions } = await setScene(["api"]);
  const served = async () =>
    (await api("GET", `/api/v1/sources/${sourceId}/snapshot`)).body.items.map((item) => item.content.title).sort();
  function diff(version) {
    const observed_at = nextStamp();
    return ["a", "b"].map((id) =>
      itemRecord(sourceId, id, { title: id + version }, { observed_at, ends_diff: id === "b" }),
    );
  }
  const [before, after] = [diff(1), diff(2)];
  const sink = await spawn("sink");
  await sendItems(bus, ...before, after[0]);
  await expect.poll(revisions).toHaveLength(3);
  await sink.kill();
  await sendItems(bus, after[1]);
  expect(await served()).toEqual(["a1", "b1"]);

  await replace("sink");
  await expect.poll(served).toEqual(["a2", "b2"]);
});

test("9: a bad record that is read again after a crash is one dead letter, and holds up nothing", async () => {
  const { bus, db, sourceId, spawn, loseWrites, replace, revisions } = await setScene(["sink"]);
  const normalizer = await spawn("normalizer");
  await Promise.all([
    loseWrites("offset"),
    bus.send("snapshots", [{ key: `${sourceId}`, value: Buffer.from("junk") }]),
  ]);
  await normalizer.kill();

  await replace("normalizer");
  await sendSnapshot(bus, sourceId, rss([{ id: "a" }]));
  await expect.poll(revisions).toEqual(["Item a 1 backlog"]);
  expect(await db.query('SELECT stage, "offset" FROM dead_letters')).toEqual([{ stage: "normalizer", offset: 0 }]);
});

test("11: an item that waited for its page gets a story on the topic, though its grouper died and then its relay", async () => {
  const { db, sourceId, spawn, stallAt, loseWrites, replace, values } = await setScene([]);
  const [{ itemId }] = await store(db, [itemRecord(sourceId, "a")]);
  await db.query(
    `INSERT INTO page_queue (item_id, source_id, revision, tenant_id, site, url, awaited_until)
     SELECT id, source_id, 1, tenant_id, 'example.com', 'https://example.com/a', now() + interval '1 hour' FROM item_heads`,
  );
  const [grouper, sink] = await Promise.all([spawn("grouper"), spawn("sink")]);
  const positions = () => db.query("SELECT read_seq, published_seq, published_story_seq FROM grouper, relay");
  const levelWithCounters = [{ read_seq: 1, published_seq: 1, published_story_seq: 0 }];
  await expect.poll(positions).toEqual(levelWithCounters);
  await stallAt(
    "item_stories IN EXCLUSIVE MODE",
    () => db.query("DELETE FROM page_queue"),
    (dropStatement) => grouper.kill().then(dropStatement),
  );
  // Only the wait itself shows that work is left.
  expect(await positions()).toEqual(levelWithCounters);
  expect(await db.query("SELECT item_id FROM story_waits")).toEqual([{ item_id: itemId }]);

  await Promise.all([loseWrites("record"), replace("grouper")]);
  await sink.kill();
  expect(await db.query("SELECT story_id FROM item_stories")).toEqual([{ story_id: itemId }]);
  expect(await values("stories")).toEqual([]);

  await replace("sink");
  await expect.poll(() => values("stories")).toMatchObject([{ item_id: itemId, story_id: itemId }]);
});
