import { afterAll, beforeAll, expect, it } from "vitest";
import { storeArticles } from "../../../db/articles/store.ts";
import { openDatabase } from "../../../db/database.ts";
import { eraseItem } from "../../../db/erasure/items.ts";
import { SegmentReader } from "../../../db/search/reader.ts";
import { beginRebuild } from "../../../db/search/rebuild.ts";
import { lockIndex } from "../../../db/search/segments.ts";
import { tendIndex } from "../../../db/search/upkeep.ts";
import { eraseSource } from "../../../db/sources/erasure.ts";
import { countMatches } from "../../../db/trends/count.ts";
import { planKeys } from "../../../services/domain/query/key-plan.ts";
import { parseQuery } from "../../../services/domain/query/parse.ts";
import { FORMAT } from "../../../services/domain/search/format.ts";
import { THOROUGH } from "../../../services/domain/trends/effort.ts";
import { articleRecord } from "../../support/articles.ts";
import { runCli } from "../../support/cli.ts";
import { lockWaiters } from "../../support/databases.ts";
import { insertSource, itemRecord, store, tidyIndex } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";

let sandbox, db, index;
beforeAll(async () => {
  sandbox = await createSandbox();
  db = openDatabase(sandbox.env.DATABASE_URL);
  index = new SegmentReader(db);
});
afterAll(async () => {
  await db.close();
  await sandbox.remove();
});

const ANYWHERE = { sourceIds: null, kinds: null, since: null, until: null };
const published_at = "2026-01-01T00:00:00Z";
const range = (from, to) => Array.from({ length: to - from }, (_, n) => from + n);

/** A tenant with one source, whose items are known by their numbers. */
async function tenantNamed(tenantId) {
  const source = await insertSource(db, { tenant: tenantId });
  return {
    source,
    write: (numbers, title) =>
      store(
        db,
        numbers.map((n) => itemRecord(source, `i${n}`, title && { title, published_at })),
      ),
    step: () => db.transaction((tx) => tendIndex(tx, tenantId, "wait")),
    /** How many items a search would have to read. */
    async candidates(word) {
      const route = { plan: planKeys(parseQuery(word)), filter: ANYWHERE, order: "published", after: null };
      return (await index.walk(tenantId, route)(10_000)).length;
    },
    /** All the items, and those with the word. */
    async trend(word) {
      const periods = [{ since: 0, until: Date.now() }];
      const count = { ...ANYWHERE, tenantId, queries: [parseQuery(word)], periods, effort: THOROUGH };
      const { all, matches } = await countMatches(db, index, count);
      return [all.byPeriod[0], matches[0].byPeriod[0]];
    },
    async stored() {
      const [row] = await db.query(
        `SELECT sum(items)::integer AS entries, min(format) AS format, count(rebuilt_to) AS retired,
                (SELECT count(*) FROM search_blocks WHERE segment_id NOT IN (SELECT id FROM search_segments)) AS strays
         FROM search_segments WHERE tenant_id = $1`,
        [tenantId],
      );
      return row;
    },
  };
}

it("sheds what was edited away or withdrawn", async () => {
  const tenant = await tenantNamed("editing");
  for (let edit = 0; edit < 8; edit++) {
    await tenant.write(range(0, 300), `Tide take${edit}`);
    expect(await tenant.trend("tide")).toEqual([300, 300]);
    if (edit % 3 === 0) await tidyIndex(db);
  }
  await tenant.write(range(0, 200), null);
  await tidyIndex(db);
  expect([await tenant.candidates("take0"), await tenant.candidates("take7")]).toEqual([0, 100]);
  expect(await tenant.stored()).toEqual({ entries: 100, format: FORMAT, retired: 0, strays: 0 });
});

it("finds and counts each item once at every step of a rebuild, beside edits, erasures and a second rebuild", async () => {
  const tenant = await tenantNamed("rebuilding");
  const items = await tenant.write(range(0, 2500), "Tide");
  await tidyIndex(db);
  await db.transaction((tx) => beginRebuild(tx, "rebuilding"));
  let steps = 0;
  for (let isDone = false; !isDone; ) {
    // On both sides of where the rebuild has got to.
    await tenant.write([steps, 1200 + steps, 2400 + steps], "Weir");
    await db.transaction((tx) => eraseItem(tx, "rebuilding", items[2000 + steps].itemId));
    if (++steps === 2) await db.transaction((tx) => beginRebuild(tx, "rebuilding"));
    isDone = (await tenant.step()).rebuilt === null;
    expect(await tenant.trend("tide")).toEqual([2500 - steps, 2500 - 4 * steps]);
    expect([await tenant.candidates("tide"), await tenant.candidates("weir")]).toEqual([2500 - 4 * steps, 3 * steps]);
  }
  expect(steps).toBeGreaterThan(4);
  expect(await tenant.stored()).toMatchObject({ retired: 0, strays: 0 });
});

it("rebuilds segments of an older format unasked", async () => {
  const tenant = await tenantNamed("older");
  await tenant.write(range(0, 20), "High tide");
  await tidyIndex(db);
  await db.query("UPDATE search_segments SET format = 1 WHERE tenant_id = 'older'");
  expect(await tenant.candidates('"high tide"')).toBe(20);
  await tidyIndex(db);
  expect(await tenant.stored()).toEqual({ entries: 20, format: FORMAT, retired: 0, strays: 0 });
});

it("takes long articles a few at a time in a rebuild", async () => {
  const tenant = await tenantNamed("reading");
  await tenant.write(range(0, 12), "Tide");
  const articles = await Promise.all(
    range(0, 12).map((n) => articleRecord(db, tenant.source, `i${n}`, { text: `Weir ${"-".repeat(1_900_000)}` })),
  );
  await db.transaction((tx) => storeArticles(tx, articles));
  await tidyIndex(db);
  await db.transaction((tx) => beginRebuild(tx, "reading"));
  expect([(await tenant.step()).rebuilt, (await tenant.step()).rebuilt]).toEqual([9, 3]);
  await tidyIndex(db);
  expect(await tenant.candidates("weir")).toBe(12);
});

it.each([
  ["an item", (tx, tenantId, { id }) => eraseItem(tx, tenantId, id)],
  ["a source", (tx, tenantId, { source_id }) => eraseSource(tx, tenantId, source_id)],
])("leaves the index free while the erasure of %s waits for a row", async (what, erase) => {
  const tenantId = what.replace(" ", "-");
  const tenant = await tenantNamed(tenantId);
  await tenant.write([1], "Tide");
  const [item] = await db.query("SELECT id, source_id FROM item_heads WHERE tenant_id = $1", [tenantId]);
  const { erasure, isFree } = await db.transaction(async (holder) => {
    await holder.query("SELECT FROM revisions WHERE item_id = $1 FOR UPDATE", [item.id]);
    const erasure = db.transaction((tx) => erase(tx, tenantId, item));
    await expect.poll(() => lockWaiters(db)).toHaveLength(1);
    return { erasure, isFree: await lockIndex(holder, tenantId, "skip") };
  });
  await erasure;
  expect([isFree, await tenant.candidates("tide")]).toEqual([true, 0]);
});

it("has a command that brings back what the index has lost", async () => {
  const tenant = await tenantNamed("damaged");
  await tenant.write(range(0, 20), "Tide");
  await db.query("TRUNCATE search_segments, search_blocks");
  expect(await tenant.candidates("tide")).toBe(0);
  const { code, stdout } = await runCli(["reindex"], sandbox.env);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Rebuilt the search index of [\d,]+ items\.\n$/)]);
  expect(await tenant.candidates("tide")).toBe(20);
});
