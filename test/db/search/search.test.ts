import fc from "fast-check";
import { afterAll, beforeAll, expect, it } from "vitest";
import { openDatabase } from "../../../db/database.ts";
import { eraseFromIndex } from "../../../db/search/erasure.ts";
import { beginRebuild } from "../../../db/search/rebuild.ts";
import { ItemSearch } from "../../../db/search/search.ts";
import { tendIndex } from "../../../db/search/upkeep.ts";
import { KINDS } from "../../../schemas/item.ts";
import { BLANK_RULE } from "../../../services/api/routes/rules/input.ts";
import { Document } from "../../../services/domain/query/document.ts";
import { parseQuery } from "../../../services/domain/query/parse.ts";
import { RuleSet } from "../../../services/domain/rules/rule-set.ts";
import { insertSource, itemRecord, store, tidyIndex } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { randomEntry, randomQuery } from "../../support/texts.ts";

let sandbox, db, search;
beforeAll(async () => {
  sandbox = await createSandbox();
  db = openDatabase(sandbox.env.DATABASE_URL);
  search = new ItemSearch(db);
});
afterAll(async () => {
  await db.close();
  await sandbox.remove();
});

async function findAll(tenantId, text, { wordForms = false, ...options }: any = {}) {
  const blank = { sourceIds: null, kinds: null, since: null, until: null, order: "published", limit: 1000 };
  const ids = [];
  let after = null;
  do {
    const page = await search.page({
      ...blank,
      ...options,
      tenantId,
      query: text && parseQuery(text, wordForms),
      after,
    });
    ids.push(...page.found.map(({ id }) => id));
    after = page.next;
  } while (after);
  return ids;
}

const day = (number) => Date.UTC(1969, 11, 28 + number);

it("finds just what a rule with the same query matches, in order, through edits, merges and half a rebuild", async () => {
  const sources = [await insertSource(db, { tags: ["Coast"] }), await insertSource(db), await insertSource(db)];
  const write = fc.record({
    n: fc.nat(299),
    entry: fc.option(randomEntry, { freq: 10 }),
    days: fc.option(fc.nat(8)),
    kind: fc.constantFrom(...KINDS),
  });
  const live = new Map();
  const batches = fc.sample(fc.array(write, { maxLength: 25, size: "max" }), { seed: 1, numRuns: 50 });
  for (const [number, batch] of batches.entries()) {
    if (number % 7 === 5) await db.transaction((tx) => tendIndex(tx, "default", "wait"));
    if (number % 22 === 0) await db.transaction((tx) => beginRebuild(tx, "default"));
    const records = batch.map(({ n, entry, days, kind }) => {
      const [source_id, external_id] = [sources[n % 3], `i${n}`];
      const published_at = days === null ? null : new Date(day(days)).toISOString().replace(".000", "");
      return itemRecord(
        source_id,
        external_id,
        entry && { ...entry.item, details: entry.details, source_id, external_id, published_at, kind },
      );
    });
    for (const { itemId, entry } of await store(db, records)) entry ? live.set(itemId, entry) : live.delete(itemId);
  }
  const items = [...live].map(([id, entry]) => ({
    id,
    ...entry.item,
    at: Date.parse(entry.item.published_at),
    document: new Document(entry, entry.item.source_id === sources[0] ? ["Coast"] : []),
  }));
  const sometimes = (arbitrary) => fc.oneof(fc.constant(null), fc.constant(null), arbitrary);
  const options = fc.record({
    sourceIds: sometimes(fc.subarray(sources, { minLength: 1 }).map((ids) => new Set(ids))),
    kinds: sometimes(fc.subarray([...KINDS], { minLength: 1 })),
    since: sometimes(fc.nat(4).map(day)),
    until: sometimes(fc.nat(4).map((days) => day(days + 4))),
    order: fc.constantFrom("published", "arrived"),
    wordForms: fc.boolean(),
    limit: fc.integer({ min: 7, max: 100 }),
  });

  let total = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.option(randomQuery),
      options,
      async (query, { sourceIds, kinds, since, until, order, limit, wordForms }: any) => {
        const rule: any = {
          ...BLANK_RULE,
          id: 1,
          after_seq: 0,
          query,
          word_forms: wordForms,
          source_ids: [...(sourceIds ?? [])],
          kinds: kinds ?? [],
        };
        const rules = query && new RuleSet([rule]);
        const rank = ({ at }) => (order === "arrived" ? 0 : Number.isNaN(at) ? -1e15 : at);
        const expected = items
          .filter(({ document, source_id: sourceId, kind }) =>
            rules
              ? rules.match(document, { sourceId, kind, tags: [] }, 1).length > 0
              : (sourceIds?.has(sourceId) ?? true) && (kinds?.includes(kind) ?? true),
          )
          .filter(({ at }) => (since === null || at >= since) && (until === null || at < until))
          .sort((a, b) => rank(b) - rank(a) || b.id - a.id);
        total += query ? expected.length : 0;
        expect(await findAll("default", query, { sourceIds, kinds, since, until, order, limit, wordForms })).toEqual(
          expected.map(({ id }) => id),
        );
      },
    ),
    { seed: 2, numRuns: 300 },
  );
  expect(total).toBeGreaterThan(2000);
});

it("loses nothing while several writers store, merge and search", async () => {
  const writers = await Promise.all([1, 2, 3].map(() => insertSource(db, { tenant: "busy" })));
  await Promise.all(
    writers.map(async (sourceId) => {
      for (let n = 0; n < 40; n++) {
        const [{ itemId }] = await store(db, [itemRecord(sourceId, `i${n}`, { title: `Tide w${sourceId}x${n}` })]);
        expect(await findAll("busy", `w${sourceId}x${n}`)).toEqual([itemId]);
        await db.transaction((tx) => tendIndex(tx, "busy", "skip"));
      }
    }),
  );
  await tidyIndex(db);
  expect(await findAll("busy", "tide")).toHaveLength(120);
  expect((await db.query("SELECT FROM search_segments WHERE tenant_id = 'busy'")).length).toBeLessThan(30);
});

it("stores and finds an article of 400,000 random Han characters, and the small item after it", async () => {
  const sourceId = await insertSource(db, { tenant: "long" });
  let seed = 1;
  const han = () => {
    seed = (seed * 48271) % 2147483647;
    return String.fromCodePoint(0x4e00 + (seed % 20_000));
  };
  const words = Array.from({ length: 200_000 }, () => han() + han());
  const [long, small] = await store(db, [
    itemRecord(sourceId, "long", { details: { text: words.join(" ") } }),
    itemRecord(sourceId, "small", { title: "Small" }),
  ]);
  expect([await findAll("long", words[150_000]), await findAll("long", "small")]).toEqual([
    [long.itemId],
    [small.itemId],
  ]);
});

it("erases one source from the index and keeps the rest", async () => {
  const [gone, kept] = [await insertSource(db, { tenant: "erasing" }), await insertSource(db, { tenant: "erasing" })];
  await store(db, [itemRecord(gone, "a", { title: "Tide" })]);
  const [, other] = await store(db, [
    itemRecord(gone, "b", { title: "Tide" }),
    itemRecord(kept, "c", { title: "Tide" }),
  ]);
  expect(await findAll("erasing", "tide")).toHaveLength(3);
  await db.transaction((tx) => eraseFromIndex(tx, gone));
  expect(await findAll("erasing", "tide")).toEqual([other.itemId]);
  expect(await db.query("SELECT weight FROM search_segments WHERE tenant_id = 'erasing'")).toEqual([{ weight: 1 }]);
});
