import kafkajs from "kafkajs";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ITEM_TABLES } from "../../../../db/erasure/items.ts";
import { raiseNotices } from "../../../../db/notices/notices.ts";
import { eraseSource, SOURCE_TABLES } from "../../../../db/sources/erasure.ts";
import { createClient } from "../../../../infra/kafka/client.ts";
import { SERVICE_NAMES } from "../../../../services/cli/wiring/services.ts";
import { backupsOf } from "../../../support/backups.ts";
import { startWebhookReceiver } from "../../../support/channels/webhook.ts";
import { runCli } from "../../../support/cli.ts";
import { replay, settle, settleAlerts, whileRunning } from "../../../support/history.ts";
import { readTopic, startPipeline, until } from "../../../support/pipeline.ts";
import { sourcesOf } from "../../../support/polling.ts";
import { insertSource, sendSnapshot } from "../../../support/records.ts";
import { createSandbox } from "../../../support/sandbox.ts";
import { countRows, tablesHolding, titles } from "../../../support/tables.ts";
import { rss, startFeedServer } from "../../../support/web.ts";

const MARK = "zqxmarker";
const marked = (id) => ({ id: `${MARK}-${id}`, title: `Weir ${MARK} ${id}`, description: `${MARK} `.repeat(200) });

let sandbox;
beforeEach(async () => {
  sandbox = await createSandbox();
});
afterEach(() => sandbox.remove());

/** What compaction leaves of a topic: each key's last record, unless that is a tombstone. */
async function compacted(bus, topic) {
  const last = new Map((await readTopic(bus, topic)).map((record) => [record.key, record]));
  return [...last.values()].flatMap(({ key, value }) => (value ? key + value.toString() : [])).join();
}

test("a marker planted all over a source is in no table and no compacted topic afterwards", async () => {
  const [web, receiver] = [await startFeedServer(), await startWebhookReceiver()];
  async function story(pipeline) {
    const { db, bus, api } = pipeline;
    const sources = sourcesOf(pipeline);
    await api("POST", "/api/v1/channels", { type: "webhook", url: receiver.url });
    await api("POST", "/api/v1/rules", { name: "weirs", include_keywords: ["weir"] });
    const path = `/${MARK}.xml`;
    const url = web.set(path, rss([marked("a")], { title: MARK }));
    const kept = await sources.add(web.set("/kept.xml", rss([{ id: "k", title: "Weir kept" }])));
    const { id } = await sources.add(url, { title: MARK, tags: [MARK], headers: { [`x-${MARK}`]: "1" } });
    await api("POST", "/api/v1/imports", `${url}\n${url}\n`, { headers: { "content-type": "text/plain" } });
    for (const document of [
      `<html>${MARK}</html>`,
      rss([marked("b"), { ...marked("a"), title: MARK }], { title: MARK }),
    ]) {
      web.set(path, document);
      await sources.refresh(id);
    }
    await sendSnapshot(bus, id, `<html>${MARK}</html>`);
    await raiseNotices(db, [{ tenantId: "default", sourceId: id, kind: "test", dedupeKey: "once", message: MARK }]);
    await settleAlerts(pipeline);
    await sources.call("PATCH", `/${id}`, { kind: "post", state: "paused" });
    await replay(pipeline);
    expect(await countRows(db, "alerts")).toBe(1);
    expect(await tablesHolding(db, MARK)).toEqual(
      expect.arrayContaining([
        "dead_letters",
        "notices",
        "replay_results",
        "revisions",
        "source_import_items",
        "sources",
      ]),
    );

    const stranger = { key: await pipeline.keyFor("acme") };
    expect((await api("POST", `/api/v1/sources/${id}/erase`, undefined, stranger)).status).toBe(404);
    expect((await runCli(["sources", "erase", `${id}`], pipeline.env)).stderr).toMatch(/Add --yes/);
    const { stdout } = await runCli(["sources", "erase", `${id}`, "--yes", "--json"], pipeline.env);
    const { items, topics } = JSON.parse(stdout);
    expect(items).toBe(2);
    const days = topics.map(({ gone_by }) => Math.round((Date.parse(gone_by) - Date.now()) / 86_400_000));
    expect(days).toEqual([31, 31, 33, 33, 31, 31, 33, 33]);

    expect(await tablesHolding(db, MARK)).toEqual([]);
    expect(await db.query("SELECT FROM search_segments WHERE $1 = ANY(source_ids)", [id])).toEqual([]);
    expect([await countRows(db, "alerts"), await countRows(db, "deliveries")]).toEqual([0, 0]);
    for (const topic of ["changes", "sources"]) expect(await compacted(bus, topic)).not.toContain(MARK);
    expect(await compacted(bus, "changes")).toContain("Weir kept");
    expect((await api("GET", "/api/v1/items?q=weir")).body.data).toMatchObject([{ source_id: kept.id }]);

    await replay(pipeline, { apply: true });
    await sendSnapshot(bus, id, rss([marked("c")]));
    await settleAlerts(pipeline);
    expect(await tablesHolding(db, MARK)).toEqual([]);
  }
  await whileRunning(sandbox, story, SERVICE_NAMES).finally(() => Promise.all([web.stop(), receiver.close()]));
});

test("every table that names a source is emptied of it", () =>
  whileRunning(
    sandbox,
    async ({ db }) => {
      const rows = await db.query(
        `SELECT table_name FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
         WHERE column_name = 'source_id' AND table_type = 'BASE TABLE'`,
      );
      const onlyTheId = ["source_outbox", "erasures", "erased_items"];
      const tables = rows.map((row) => row.table_name).filter((table) => !ITEM_TABLES.includes(table));
      const emptied = SOURCE_TABLES.filter((table) => !ITEM_TABLES.includes(table));
      expect(tables.sort()).toEqual([...emptied, "item_heads", ...onlyTheId].sort());
    },
    [],
  ));

async function storeMarked(pipeline) {
  const source = await insertSource(pipeline.db, { tags: [MARK] });
  await sendSnapshot(pipeline.bus, source, rss(Array.from({ length: 30 }, (_, index) => marked(index))));
  await settle(pipeline);
  return source;
}

test("no backup and no rebuild brings it back", async () => {
  const source = await whileRunning(sandbox, storeMarked);
  const backups = backupsOf(sandbox);
  await backups.take();
  await whileRunning(sandbox, ({ api }) => api("POST", `/api/v1/sources/${source}/erase`));

  await backups.restore();
  await expect(startPipeline({ sandbox })).rejects.toThrow(/freshet rebuild/);
  for (const lose of [() => undefined, backups.drop]) {
    await lose();
    expect((await runCli(["rebuild"], sandbox.env)).code).toBe(0);
    await whileRunning(sandbox, async (pipeline) => {
      await replay(pipeline, { apply: true });
      expect(await tablesHolding(pipeline.db, MARK)).toEqual([]);
      expect(await titles(pipeline.db, source)).toEqual({});
    });
  }
});

test("an erasure that a crash cut short is finished, and what was written just after it is swept up", async () => {
  const source = await whileRunning(sandbox, storeMarked);
  async function crash({ db }) {
    await db.transaction((tx) => eraseSource(tx, "default", source));
    const late =
      "INSERT INTO source_readings (source_id, stamp, caught_up, cut_off, error) VALUES ($1, 1, true, false, $2)";
    await db.query(late, [source, MARK]);
    await db.query("UPDATE erasures SET sweep_at = now(), erased_at = now() - interval '34 days'");
  }
  await whileRunning(sandbox, crash, []);
  await whileRunning(sandbox, async ({ db, bus }) => {
    await until(async () => (await countRows(db, "erasures")) + (await countRows(db, "erased_keys")) === 0);
    expect(await tablesHolding(db, MARK)).toEqual([]);
    expect(await compacted(bus, "changes")).toBe("");
  });
});

async function compactAtOnce({ bus, context }) {
  const admin = createClient(context.settings, context.log).kafka.admin();
  const waits = ["segment.ms", "max.compaction.lag.ms", "delete.retention.ms"].map((name) => ({ name, value: "1000" }));
  const configEntries = [{ name: "cleanup.policy", value: "compact" }, ...waits];
  const resources = ["changes", "sources"].map((topic) => ({
    type: kafkajs.ConfigResourceTypes.TOPIC,
    name: bus.topicName(topic),
    configEntries,
  }));
  await admin.alterConfigs({ validateOnly: false, resources }).finally(admin.disconnect);
  // The controller answers before the broker has heard of the change.
  for (const topic of ["changes", "sources"]) {
    await expect.poll(() => bus.admin.configs(topic)).toMatchObject({ "segment.ms": "1000" });
  }
}

test("the broker compacts the content away though its topics are quiet, and a rebuild reads what is left", async () => {
  const kept = await whileRunning(sandbox, async (pipeline) => {
    const { db, bus, api } = pipeline;
    const [source, , kept] = [await storeMarked(pipeline), await insertSource(db), await insertSource(db)];
    for (const title of ["First", "Second"]) await sendSnapshot(bus, kept, rss([{ id: "k", title }]));
    await settle(pipeline);
    await api("POST", `/api/v1/sources/${source}/erase`);
    await compactAtOnce(pipeline);
    const { topics } = (await api("POST", `/api/v1/sources/${source}/erase`)).body;
    expect(Date.parse(topics[2].gone_by)).toBeLessThan(Date.now() + 60_000);

    const held = async (topic) => (await readTopic(bus, topic)).map(({ key, value }) => `${key} ${value}`).join();
    async function isGoneAfterADay() {
      await db.query("UPDATE erasures SET sweep_at = now()");
      return !((await held("changes")) + (await held("sources"))).includes(MARK);
    }
    await until(isGoneAfterADay, { timeoutMs: 200_000, everyMs: 1000 });
    expect(await held("changes")).not.toContain("First");
    await bus.admin.updateTopics();
    return kept;
  });
  await backupsOf(sandbox).drop();
  expect((await runCli(["rebuild"], sandbox.env)).code).toBe(0);
  expect((await runCli(["rebuild", "--check"], sandbox.env)).code).toBe(0);
  expect(await whileRunning(sandbox, ({ db }) => db.query("SELECT source_id, title, revision FROM items"), [])).toEqual(
    [{ source_id: kept, title: "Second", revision: 2 }],
  );
});
