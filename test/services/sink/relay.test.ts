import { afterEach, expect, test } from "vitest";
import { readWatermarks, watchChangeOrder } from "../../../db/items/change-order.ts";
import { takeRepairs } from "../../../db/items/relay.ts";
import { changesAfter } from "../../../db/items/revisions.ts";
import { encodeItemRecord } from "../../../schemas/item-record.ts";
import { runCli } from "../../support/cli.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";

let pipeline;
afterEach(() => pipeline.stop());

const publishedNumbers = async () => (await pipeline.values("changes")).map((change) => change.seq);

test("a change that was committed by a process that then died is published", async () => {
  pipeline = await startPipeline({ services: ["sink"] });
  const source = await insertSource(pipeline.db);
  await store(
    pipeline.db,
    Array.from({ length: 1500 }, (_, index) => itemRecord(source, `n${index}`)),
  );
  await expect.poll(publishedNumbers).toEqual(Array.from({ length: 1500 }, (_, index) => index + 1));
});

test("large changes are read back, and repaired, some megabytes at a time", async () => {
  pipeline = await startPipeline({ services: [] });
  const { db } = pipeline;
  const source = await insertSource(db);
  const details = { structured: JSON.stringify("x".repeat(3_000_000)) };
  await store(
    db,
    Array.from({ length: 8 }, (_, index) => itemRecord(source, `n${index}`, { details })),
  );
  const numbers = (changes) => changes.map(({ seq }) => seq);
  expect(numbers(await changesAfter(db, 0, 1000))).toEqual([1, 2, 3, 4, 5, 6]);
  expect(numbers(await changesAfter(db, 6, 1000))).toEqual([7, 8]);
  await db.query("INSERT INTO change_repairs (item_id) SELECT id FROM item_heads ORDER BY id");
  expect(numbers(await takeRepairs(db, 8, 1000))).toEqual([1, 2, 3, 4, 5, 6]);
  expect(numbers(await takeRepairs(db, 8, 1000))).toEqual([7, 8]);
});

test("when an old event lands behind a newer one, the newer is published again", async () => {
  pipeline = await startPipeline({ services: ["sink"] });
  const { db, bus } = pipeline;
  const source = await insertSource(db);
  await store(db, [itemRecord(source, "a", { title: "Old" }), itemRecord(source, "a", { title: "New" })]);
  await expect.poll(publishedNumbers).toEqual([1, 2]);
  const [old] = await changesAfter(db, 0, 1);
  await bus.send("changes", [{ key: `${source}:a`, value: bus.codec.encode("change", old) }]);

  const watch = async () =>
    watchChangeOrder(
      db,
      (await pipeline.values("changes")).map((change, offset) => ({ ...change, partition: 0, offset })),
      await readWatermarks(db),
    );
  await watch();
  await expect.poll(publishedNumbers).toEqual([1, 2, 1, 2]);
  await watch();
  expect(await db.query("SELECT FROM change_repairs")).toEqual([]);
});

test("a database that is behind the log stops a running sink, and no service starts on it", async () => {
  pipeline = await startPipeline({ services: ["sink"] });
  await store(pipeline.db, [itemRecord(await insertSource(pipeline.db), "a")]);
  await expect.poll(publishedNumbers).toEqual([1]);
  await pipeline.db.query("UPDATE change_counter SET last_seq = 0");
  expect((await pipeline.failed).message).toContain("freshet rebuild");

  const empty = await createSandbox();
  const started = await runCli(["serve", "api"], { ...pipeline.env, DATABASE_URL: empty.env.DATABASE_URL });
  await empty.remove();
  expect(started).toMatchObject({ code: 1, stderr: expect.stringContaining("behind the topics") });
});

test("events that the sink hands straight to the relay equal those read back from the database", async () => {
  pipeline = await startPipeline({ services: ["sink"] });
  const { db, bus } = pipeline;
  const source = await insertSource(db);
  const details = {
    text: "Long",
    categories: ["a"],
    enclosures: [{ url: "https://example.com/a", media_type: null, bytes: 1 }],
  };
  const records = [
    itemRecord(
      source,
      "a",
      { title: "T", published_at: "2026-01-02T03:04:05Z", details },
      { snapshot: { partition: 1, offset: 9 } },
    ),
    itemRecord(source, "b", { details: {} }, { origin: "replay", replay: 2 }),
    itemRecord(source, "a", null),
  ];
  await bus.send(
    "items",
    records.map((record) => encodeItemRecord(bus.codec, record)),
  );
  await expect.poll(publishedNumbers).toEqual([1, 2, 3]);
  expect(JSON.parse(JSON.stringify(await pipeline.values("changes")))).toEqual(await changesAfter(db, 0, 10));
});
