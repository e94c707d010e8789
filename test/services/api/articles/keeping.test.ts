import { afterEach, beforeEach, expect, test } from "vitest";
import { storeArticles } from "../../../../db/articles/store.ts";
import { expireItems } from "../../../../db/erasure/retention.ts";
import { queueLearnedRepairs, straysAmong } from "../../../../db/learned/repairs.ts";
import { encodeArticleRecord } from "../../../../schemas/article-record.ts";
import { refill } from "../../../../services/cli/commands/topics/refill.ts";
import { articleRecord, giveArticle } from "../../../support/articles.ts";
import { backupsOf } from "../../../support/backups.ts";
import { runCli } from "../../../support/cli.ts";
import { settle, whileRunning } from "../../../support/history.ts";
import { isDrained, readTopic, until } from "../../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../../support/records.ts";
import { createSandbox } from "../../../support/sandbox.ts";
import { tablesHolding } from "../../../support/tables.ts";

const SERVICES = ["sink", "matcher", "api"];

let sandbox;
beforeEach(async () => {
  sandbox = await createSandbox();
});
afterEach(() => sandbox.remove());

/** The texts that compaction leaves. */
async function kept({ bus }) {
  const last = new Map((await readTopic(bus, "articles")).map(({ key, value }) => [key, value]));
  const articles = await Promise.all(
    [...last.values()].flatMap((value) => (value ? bus.codec.decode("article", value) : [])),
  );
  return articles.map(({ text }) => text).sort();
}

async function withArticles(pipeline, ...ids) {
  const source = await insertSource(pipeline.db, { type: "external" });
  await store(
    pipeline.db,
    ids.map((id) => itemRecord(source, id, { title: "A teaser" })),
  );
  const records: any[] = [];
  for (const id of ids) records.push(await giveArticle(pipeline, source, id, { text: `zq${id}` }));
  await settle(pipeline);
  return records;
}

test("erasure and retention remove articles everywhere, and a record that lands late is undone", () =>
  whileRunning(
    sandbox,
    async (pipeline) => {
      const { db, bus, api } = pipeline;
      const [erased, expired, stays] = await withArticles(pipeline, "erased", "expired", "stays");
      const [ofSource] = await withArticles(pipeline, "ofsource");
      await api("POST", `/api/v1/items/${erased.item_id}/erase`);
      await api("POST", `/api/v1/sources/${ofSource.source_id}/erase`);
      await db.query(
        "UPDATE item_heads SET fetched_at = '2020-01-01'; UPDATE revisions SET committed_at = '2020-01-01'",
      );
      expect(await db.transaction((tx) => expireItems(tx, 1, [expired.item_id]))).toBe(1);
      await settle(pipeline);
      expect(await kept(pipeline)).toEqual(["zqstays"]);
      for (const text of ["zqerased", "zqexpired", "zqofsource"]) expect(await tablesHolding(db, text)).toEqual([]);

      const late = [erased, { ...stays, observed_at: 1, text: "older" }];
      const sent = late.map((record) => encodeArticleRecord(bus.codec, record));
      await bus.send("articles", sent);
      const last = new Map(sent.map(({ key }, index) => [key, late[index]]));
      await queueLearnedRepairs(db, "articles", await straysAmong(db, "articles", last));
      await expect.poll(() => kept(pipeline), { timeout: 20_000 }).toEqual(["zqstays"]);
    },
    SERVICES,
  ));

test("a refill publishes the articles again, and a rebuild restores them but for the erased", async () => {
  const [{ item_id }, gone] = await whileRunning(
    sandbox,
    async (pipeline) => {
      const { bus, api } = pipeline;
      const records = await withArticles(pipeline, "stays", "gone");
      const ranges = await bus.admin.ranges("articles");
      await bus.admin.deleteRecords("articles", new Map(ranges.map(({ partition, to }) => [partition, to])));
      await refill(pipeline);
      await expect.poll(() => kept(pipeline), { timeout: 20_000 }).toEqual(["zqgone", "zqstays"]);
      await api("POST", `/api/v1/items/${records[1].item_id}/erase`);
      return records;
    },
    SERVICES,
  );
  await whileRunning(sandbox, ({ bus }) => bus.send("articles", [encodeArticleRecord(bus.codec, gone)]), []);
  await backupsOf(sandbox).drop();
  const { stdout, stderr } = await runCli(["rebuild", "--json"], sandbox.env);
  expect(JSON.parse(stdout), stderr).toMatchObject({ items: 1, restored_articles: 1 });
  await whileRunning(
    sandbox,
    async (pipeline) => {
      expect((await pipeline.api("GET", "/api/v1/items?q=zqstays")).body.data).toMatchObject([{ id: item_id }]);
      await expect.poll(() => kept(pipeline), { timeout: 20_000 }).toEqual(["zqstays"]);
    },
    SERVICES,
  );
});

test("a rebuild queues the pages that were waiting, and no others", async () => {
  const queued = ({ db }) =>
    db.query("SELECT url, awaited_until FROM page_queue ORDER BY url").then((rows) => rows.map(Object.values));
  await whileRunning(
    sandbox,
    async (pipeline) => {
      const { db } = pipeline;
      const [source, plain] = [await insertSource(db), await insertSource(db)];
      await db.query("UPDATE sources SET full_text = true WHERE id = $1", [source]);
      const page = (id, path = id, more = {}) => itemRecord(source, id, { url: `http://127.0.0.1/${path}`, ...more });
      await store(db, [
        ...["waiting", "retried", "read", "failed", "moved", "edited"].map((id) => page(id)),
        ...["old", "old-edited", "old-moved"].map((id) =>
          itemRecord(source, id, { url: `http://127.0.0.1/${id}` }, { origin: "backlog" }),
        ),
        itemRecord(plain, "plain", { url: "http://127.0.0.1/plain" }),
      ]);
      for (const id of ["read", "moved", "edited"]) await giveArticle(pipeline, source, id, { text: id });
      await giveArticle(pipeline, source, "retried", { reason: "retrying" });
      await giveArticle(pipeline, source, "failed", { reason: "robots" });
      await store(db, [page("moved", "elsewhere"), page("edited", "edited", { title: "Mended" })]);
      await store(db, [page("old-moved", "afar"), page("old-edited", "old-edited", { title: "Mended" })]);
      await settle(pipeline);
    },
    SERVICES,
  );
  await backupsOf(sandbox).drop();
  expect(await runCli(["rebuild"], sandbox.env)).toMatchObject({ code: 0 });
  expect(await whileRunning(sandbox, queued, [])).toEqual(
    ["afar", "elsewhere", "retried", "waiting"].map((path) => [`http://127.0.0.1/${path}`, null]),
  );
});

test("a check names each article that the database and the log disagree on", () =>
  whileRunning(
    sandbox,
    async (pipeline) => {
      const [lost, changed, erased] = await withArticles(pipeline, "lost", "changed", "erased", "same");
      const { db, bus, api } = pipeline;
      await api("POST", `/api/v1/items/${erased.item_id}/erase`);
      await settle(pipeline);
      await until(() => isDrained(bus, "articles", "filer"));
      const found = async () => JSON.parse((await runCli(["rebuild", "--check", "--json"], sandbox.env)).stdout).found;
      expect(await found()).toEqual([]);

      await db.query("DELETE FROM articles WHERE item_id = $1", [lost.item_id]);
      await db.query("UPDATE articles SET text = 'other' WHERE item_id = $1", [changed.item_id]);
      await store(db, [itemRecord(lost.source_id, "unlogged")]);
      await storeArticles(db, [await articleRecord(db, lost.source_id, "unlogged", { text: "only here" })]);
      expect((await found()).map(({ external_id, problem }) => `${external_id}: ${problem}`)).toEqual([
        "changed: its article differs in text",
        "lost: its article is missing from the database",
        "unlogged: its article is missing from the log",
      ]);
    },
    SERVICES,
  ));
