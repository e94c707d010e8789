import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bigintArray, textArray } from "../../../db/columns.ts";
import { openDatabase } from "../../../db/database.ts";
import { changesAfter } from "../../../db/items/revisions.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { titles } from "../../support/tables.ts";

let sandbox;
let db;
beforeAll(async () => {
  sandbox = await createSandbox();
  db = openDatabase(sandbox.env.DATABASE_URL, 8);
});
afterAll(async () => {
  await db.close();
  await sandbox.remove();
});

const verdicts = (changes) => changes.map(({ change, revision }) => `${change} ${revision}`);

test("an item keeps its row through an edit, a withdrawal and a return", async () => {
  const source = await insertSource(db);
  const versions = [{ title: "One" }, { title: "One" }, { title: "Two" }, null, null, { title: "Two" }];
  const changes = await store(
    db,
    versions.map((fields) => itemRecord(source, "a", fields)),
  );
  expect(verdicts(changes)).toEqual(["created 1", "revised 2", "withdrawn 3", "created 4"]);
  expect(new Set(changes.map((change) => change.itemId)).size).toBe(1);
});

test("equal content moves the stamp, so that a version from between the two is too old", async () => {
  const source = await insertSource(db);
  const [first, between, last] = ["A", "B", "A"].map((title) => itemRecord(source, "a", { title }));
  await store(db, [first, last]);
  expect(await store(db, [between])).toEqual([]);
});

test("a withdrawal that overtakes its item keeps it out", async () => {
  const source = await insertSource(db);
  const [item, withdrawal] = [itemRecord(source, "a", { title: "Gone" }), itemRecord(source, "a", null)];
  expect(await store(db, [withdrawal, item])).toEqual([]);
  expect(await titles(db, source)).toEqual({});
});

test("what is stored comes back whole as a change", async () => {
  const source = await insertSource(db);
  const details = {
    text: 'He said "NULL", {a,b} \\ 河水 🌊',
    categories: ["a,b", "'"],
    enclosures: [{ url: "https://example.com/a.mp3", media_type: null, bytes: 2 ** 40 }],
    language: "en",
    structured: '{"n":1}',
  };
  const record = itemRecord(
    source,
    "NULL",
    { title: "NULL", published_at: "0001-01-01T00:00:00Z", details },
    { snapshot: { partition: 3, offset: 2 ** 33 } },
  );
  const [{ seq }] = await store(db, [record]);
  expect(await changesAfter(db, seq - 1, 10)).toMatchObject([
    { seq, ...record.entry, observed_at: record.provenance.observed_at, snapshot: record.provenance.snapshot },
  ]);
});

test("versions in any order, repeated, in racing batches, leave each item at its newest", async () => {
  const version = fc.record({ id: fc.constantFrom("a", "b", "c"), title: fc.option(fc.constantFrom("X", "Y", "Z")) });
  const deliveries = fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.array(version, { minLength: 1, maxLength: 10 }), deliveries, async (versions, batches) => {
      const source = await insertSource(db);
      const records = versions.map(({ id, title }) => itemRecord(source, id, title && { title }));
      const picked = batches.map((batch) => batch.map((index) => records[index % records.length]));
      // Racing rounds can deadlock, which the sink treats as passing.
      await Promise.all(picked.map((batch) => store(db, batch).catch(() => store(db, batch))));

      const newest = new Map(
        records
          .filter((record) => picked.flat().includes(record))
          .map((record) => [record.externalId, record.entry?.item.title]),
      );
      const live = [...newest].filter(([, title]) => title);
      expect(await titles(db, source)).toEqual(Object.fromEntries(live));
      const [progress] = await db.query("SELECT live_items FROM source_progress WHERE source_id = $1", [source]);
      expect(progress?.live_items ?? 0).toBe(live.length);
      expect(await store(db, picked.flat())).toEqual([]);
    }),
    { seed: 11, numRuns: 40 },
  );
  const [{ count, highest }] = await db.query("SELECT count(*), max(seq) AS highest FROM revisions");
  expect(count).toBe(highest);
});

test("any texts survive the binary array form", async () => {
  const text = fc.string({ unit: "binary" }).map((value) => value.replaceAll("\0", ""));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.option(text)), async (values) => {
      expect(await db.query("SELECT $1::text[] AS back", [textArray(values)])).toEqual([{ back: values }]);
    }),
    { seed: 12, numRuns: 60 },
  );
});

test("any whole numbers survive as an array parameter", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.option(fc.maxSafeInteger())), async (values) => {
      expect(await db.query("SELECT to_json($1::bigint[]) AS back", [bigintArray(values)])).toEqual([{ back: values }]);
    }),
    { seed: 13, numRuns: 60 },
  );
});
