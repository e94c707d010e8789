import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { markAlertsPublished, takeUnpublishedAlerts } from "../../../../db/alerts/outbox.ts";
import { releaseAlert } from "../../../../db/alerts/release.ts";
import { openDatabase } from "../../../../db/database.ts";
import { restoreAlerts } from "../../../../db/rebuild/alerts.ts";
import { createClient } from "../../../../infra/kafka/client.ts";
import { LogReader } from "../../../../services/cli/commands/rebuild/log-reader.ts";
import { backupsOf } from "../../../support/backups.ts";
import { startWebhookReceiver } from "../../../support/channels/webhook.ts";
import { runCli } from "../../../support/cli.ts";
import { feedWithFault, replay, settle, settleAlerts, whileRunning } from "../../../support/history.ts";
import { isDrained, startPipeline, until } from "../../../support/pipeline.ts";
import { dumpDatabase, postgresPrograms } from "../../../support/programs.ts";
import { insertSource, itemRecord, sendSnapshot, store } from "../../../support/records.ts";
import { createSandbox } from "../../../support/sandbox.ts";
import { countRows, titles } from "../../../support/tables.ts";
import { temporaryFolders } from "../../../support/temporary-folder.ts";
import { rss } from "../../../support/web.ts";

const newFolder = temporaryFolders();
let sandbox;
beforeEach(async () => {
  sandbox = await createSandbox();
});
afterEach(() => sandbox.remove());

const a = { id: "a", title: "Weir shut", description: "Long. ".repeat(200), date: new Date("2026-03-01T09:30:00Z") };
const b = { id: "b", title: "Ferry late" };
const c = { id: "c", title: "Weir open" };
const complete = { complete: true };

const freshet = (...args) => runCli(args, sandbox.env);

async function query(sql) {
  const db = openDatabase(sandbox.env.DATABASE_URL);
  return db.query(sql).finally(db.close);
}

const contents = async () => ({
  sources: await query("SELECT to_jsonb(s) - 'regrouped_at' FROM sources s ORDER BY id"),
  items: await query("SELECT * FROM items ORDER BY id"),
  heads: await query("SELECT to_jsonb(h) - 'last_verdict' FROM item_heads h ORDER BY id"),
  revisions: await query("SELECT * FROM revisions ORDER BY seq"),
  progress: await query("SELECT * FROM source_progress ORDER BY source_id"),
});

test("a dropped database comes back equal, ids and times included, and the pipeline carries on", async () => {
  const made = await whileRunning(sandbox, async (pipeline) => {
    const { db, bus } = pipeline;
    const [news, list] = [await insertSource(db, { tags: ["rivers"] }), await insertSource(db, { tenant: "acme" })];
    await feedWithFault(pipeline, news, rss([a, b]), (item) => Object.assign(item, { author: "Nobody" }));
    await sendSnapshot(bus, news, rss([{ ...b, title: "Ferry on time" }]));
    for (const entries of [
      [a, b, c],
      [a, c],
    ])
      await sendSnapshot(bus, list, rss(entries, complete));
    await settle(pipeline);
    const mended = await replay(pipeline, { apply: true });
    await settleAlerts(pipeline);
    return { news, list, replayId: mended.id };
  });
  const before = await contents();
  expect(before.items).toHaveLength(4);

  await backupsOf(sandbox).drop();
  const rebuilt = await freshet("rebuild", "--json");
  expect(JSON.parse(rebuilt.stdout)).toMatchObject({ sources: 2, items: 4, restored_revisions: 8, applied_changes: 0 });
  expect(await contents()).toEqual(before);
  expect(JSON.parse((await freshet("rebuild", "--json")).stdout)).toMatchObject({
    restored_sources: 0,
    restored_revisions: 0,
  });
  expect(await contents()).toEqual(before);

  await whileRunning(sandbox, async (pipeline) => {
    const { db, bus, api } = pipeline;
    expect((await api("GET", "/api/v1/items?q=ferry")).body.data).toMatchObject([{ title: "Ferry on time" }]);
    expect(await insertSource(db)).toBeGreaterThan(made.list);
    expect((await replay(pipeline)).id).toBeGreaterThan(made.replayId);
    await sendSnapshot(bus, made.list, rss([a, { id: "d" }], complete));
    await settle(pipeline);
    expect(await db.query("SELECT seq, origin, change FROM revisions WHERE seq > 8 ORDER BY seq")).toEqual([
      { seq: 9, origin: "live", change: "created" },
      { seq: 10, origin: "live", change: "withdrawn" },
    ]);
    expect(await freshet("rebuild", "--check")).toMatchObject({ code: 0, stdout: expect.stringMatching(/agrees/) });
  });
});

test("an old backup stops the services until it is rebuilt, and no alert is sent again", async () => {
  const receiver = await startWebhookReceiver();
  const source = await whileRunning(sandbox, async (pipeline) => {
    const source = await insertSource(pipeline.db);
    await pipeline.api("POST", "/api/v1/channels", { type: "webhook", url: receiver.url });
    await pipeline.api("POST", "/api/v1/rules", { name: "weirs", include_keywords: ["weir"] });
    await sendSnapshot(pipeline.bus, source, rss([b]));
    await settleAlerts(pipeline);
    return source;
  });
  await backupsOf(sandbox).take();
  await whileRunning(sandbox, async (pipeline) => {
    await pipeline.db.query("UPDATE sources SET title = 'Renamed'");
    await sendSnapshot(pipeline.bus, source, rss([c, { ...b, title: "Ferry on time" }]));
    await settleAlerts(pipeline);
  });
  const before = await contents();
  await backupsOf(sandbox).restore();

  await expect(startPipeline({ sandbox })).rejects.toThrow(/freshet rebuild/);
  const checked = await freshet("rebuild", "--check");
  expect(checked.code).toBe(1);
  expect(checked.stdout.split("\n").slice(0, 3)).toEqual([
    `source ${source}: differs in title`,
    `item ${source}:b: the database has revision 1, and the log 2`,
    `item ${source}:c: missing from the database`,
  ]);
  expect((await freshet("rebuild")).code).toBe(0);
  expect(await contents()).toEqual(before);

  await whileRunning(
    sandbox,
    ({ bus }) => bus.admin.commitOffsets("changes", "matcher", new Map([0, 1].map((n) => [n, 0]))),
    [],
  );
  await whileRunning(sandbox, async (pipeline) => {
    await sendSnapshot(pipeline.bus, source, rss([{ id: "d", title: "Second weir" }, c]));
    await settleAlerts(pipeline);
    expect(await pipeline.db.query("SELECT id FROM alerts ORDER BY id")).toEqual([{ id: 1 }, { id: 2 }]);
  });
  expect(receiver.alerts().map((alert) => alert.item.title)).toEqual(["Weir open", "Second weir"]);
  await receiver.close();
});

/** Two feeds that are past their backlog, and a rule and a channel for weirs. */
async function watchWeirs() {
  const receiver = await startWebhookReceiver();
  onTestFinished(async () => void (await receiver.close()));
  const sources = await whileRunning(sandbox, async (pipeline) => {
    const sources = [await insertSource(pipeline.db), await insertSource(pipeline.db)];
    await pipeline.api("POST", "/api/v1/channels", { type: "webhook", url: receiver.url });
    await pipeline.api("POST", "/api/v1/rules", { name: "weirs", include_keywords: ["weir"] });
    for (const source of sources) await sendSnapshot(pipeline.bus, source, rss([b]));
    await settleAlerts(pipeline);
    return sources;
  });
  return { sources, sent: () => receiver.alerts().map((alert) => alert.item.title) };
}

const publish = (source, entries, wait, services?) =>
  whileRunning(
    sandbox,
    (pipeline) => sendSnapshot(pipeline.bus, source, rss(entries)).then(() => wait(pipeline)),
    services,
  );

test("after a restore from pg_dump, no article is announced again, and what the matcher had not read is not lost", async () => {
  const { sources, sent } = await watchWeirs();
  const dump = join(newFolder(), "freshet.dump");
  await dumpDatabase(sandbox.env.DATABASE_URL, dump);
  // For a server that is not its own, freshet takes pg_restore from PATH.
  sandbox.env.PATH = await postgresPrograms(sandbox.env.DATABASE_URL);
  await publish(sources[0], [c, b], settleAlerts);
  await publish(sources[0], [{ id: "d", title: "Second weir" }, c, b], settle, ["normalizer", "sink"]);
  const [before, alerts] = [await contents(), await query("TABLE alerts")];

  expect((await freshet("rebuild", "--backup", dump)).stderr).toMatch(/needs an empty database/);
  await backupsOf(sandbox).drop();
  expect(JSON.parse((await freshet("rebuild", "--backup", dump, "--json")).stdout)).toMatchObject({
    restored_alerts: 1,
  });
  expect([await contents(), await query("TABLE alerts")]).toEqual([before, alerts]);

  await whileRunning(sandbox, async (pipeline) => {
    await pipeline.api("POST", "/api/v1/rules", { name: "made later", include_keywords: ["open"] });
    await sendSnapshot(pipeline.bus, sources[1], rss([c, b]));
    await settleAlerts(pipeline);
  });
  expect(sent()).toEqual(["Weir open", "Second weir"]);
});

test("a backup that lacks only an alert stops the services too", async () => {
  const { sources, sent } = await watchWeirs();
  await publish(sources[0], [c, b], settle, ["normalizer", "sink"]);
  await backupsOf(sandbox).take();
  await whileRunning(sandbox, settleAlerts);
  await backupsOf(sandbox).restore();

  await expect(startPipeline({ sandbox })).rejects.toThrow(/they hold alert 1/);
  await freshet("rebuild");
  await freshet("topics", "reset", "matcher", "--all");
  await whileRunning(sandbox, settleAlerts);
  expect(sent()).toEqual(["Weir open"]);
});

test("topics that were lost are refilled from the database without an alert, and then serve a rebuild", async () => {
  const { sources, sent } = await watchWeirs();
  await publish(sources[0], [c, { id: "d", title: "Lock drained" }, b], settleAlerts);
  await query("UPDATE rules SET include_keywords = '{weir,lock}'");
  await whileRunning(sandbox, ({ bus }) => bus.admin.deleteTopics(), []);
  sandbox.env.FRESHET_TOPIC_PREFIX += "new.";

  await whileRunning(sandbox, async (pipeline) => {
    expect((await freshet("rebuild", "--check")).stdout).toContain("missing from the log");
    expect(JSON.parse((await freshet("topics", "refill", "--json")).stdout)).toEqual({ sources: 2, items: 4 });
    await until(async () => (await countRows(pipeline.db, "change_repairs")) === 0);
    await sendSnapshot(pipeline.bus, sources[1], rss([{ id: "e", title: "Lock filled" }, b]));
    await settleAlerts(pipeline);
  });
  expect(sent()).toEqual(["Weir open", "Lock filled"]);
  const { items } = await contents();
  await backupsOf(sandbox).drop();
  await freshet("rebuild");
  expect((await contents()).items).toEqual(items);
});

test("a read that retention overtakes goes on from the oldest record that is left", () =>
  whileRunning(
    sandbox,
    async ({ bus, context }) => {
      for (const key of ["2:a", "2:b", "2:c"]) await bus.send("items", [{ key, value: null }]);
      const ranges = await bus.admin.ranges("items");
      const admin = createClient(context.settings, context.log).kafka.admin();
      await admin.fetchTopicOffsets(bus.topicName("items"));
      const partitions = [{ partition: 0, offset: "1" }];
      await admin.deleteTopicRecords({ topic: bus.topicName("items"), partitions }).finally(admin.disconnect);
      const keys: unknown[] = [];
      for await (const records of new LogReader(bus, () => undefined).batches("items", ranges)) {
        keys.push(...records.map(({ key }) => key));
      }
      expect(keys).toEqual(["2:b", "2:c"]);
    },
    [],
  ));

test("what never reached the changes topic is taken from the items topic, silently if it was stored before", async () => {
  const source = await whileRunning(sandbox, async (pipeline) => {
    const source = await insertSource(pipeline.db);
    await sendSnapshot(pipeline.bus, source, rss([a]));
    await settle(pipeline);
    await pipeline.db.query("UPDATE relay SET published_seq = 100");
    await sendSnapshot(pipeline.bus, source, rss([b, a]));
    await until(async () => (await countRows(pipeline.db, "items")) === 2);
    await until(() => isDrained(pipeline.bus, "items", "sink"));
    return source;
  });
  await whileRunning(
    sandbox,
    async ({ bus }) => {
      await bus.send("items", [{ key: `${source}:junk`, value: Buffer.from("junk") }]);
      await sendSnapshot(bus, source, rss([c, b, a]));
      await until(() => isDrained(bus, "snapshots", "normalizer"));
    },
    ["normalizer"],
  );
  await backupsOf(sandbox).drop();
  expect(JSON.parse((await freshet("rebuild", "--json")).stdout)).toMatchObject({ items: 3, applied_changes: 2 });
  expect(await query("SELECT title, origin FROM revisions WHERE seq > 1 ORDER BY seq")).toEqual([
    { title: b.title, origin: "backlog" },
    { title: c.title, origin: "live" },
  ]);
});

test("the check names a row that was altered by hand, and a rebuild puts it right", async () => {
  const source = await whileRunning(sandbox, async (pipeline) => {
    const source = await insertSource(pipeline.db);
    await sendSnapshot(pipeline.bus, source, rss([a, b, c]));
    await settle(pipeline);
    return source;
  });
  await query(`UPDATE revisions SET title = 'Defaced' WHERE title = 'Weir shut';
    DELETE FROM item_heads WHERE external_id = 'b'; UPDATE item_heads SET withdrawn = true WHERE external_id = 'c'`);
  expect(JSON.parse((await freshet("rebuild", "--check", "--json")).stdout)).toMatchObject({
    differences: 3,
    found: [
      { external_id: "a", problem: "revision 1 differs in title" },
      { external_id: "b", problem: "missing from the database" },
      { external_id: "c", problem: "its head does not agree with revision 1" },
    ],
  });
  await freshet("rebuild");
  expect(JSON.parse((await freshet("rebuild", "--check", "--json")).stdout)).toMatchObject({
    differences: 0,
    found: [],
  });
  expect(await titles({ query: () => query("TABLE items") }, source)).toEqual({ a: a.title, b: b.title, c: c.title });
});

test("it refuses running services, missing topics and another installation's database", async () => {
  expect((await freshet("rebuild")).stderr).toMatch(/Kafka has no .*changes/);
  await whileRunning(sandbox, async (pipeline) => {
    await insertSource(pipeline.db);
    await settle(pipeline);
    expect(await freshet("rebuild")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/still running: normalizer/),
    });
  });
  await query("UPDATE sources SET created_at = '2020-01-01'");
  expect((await freshet("rebuild")).stderr).toMatch(/do not share one history/);
});

test("a rule that joins an alert while it is being published is published too, and a rebuild keeps it", () =>
  whileRunning(
    sandbox,
    async ({ db }) => {
      const source = await insertSource(db);
      await store(db, [itemRecord(source, "a")]);
      await db.query(
        `INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches, withheld)
         VALUES ('default', 1, 1, ${source}, '[{"rule_id": 1, "name": "First", "words": []}]',
                 '[{"rule_id": 2, "name": "Late", "words": []}]');
         INSERT INTO alert_outbox VALUES (1)`,
      );
      const publish = (meanwhile = async (): Promise<any> => {}) =>
        db.transaction(async (tx) => {
          const alerts = await takeUnpublishedAlerts(tx, 10);
          await meanwhile();
          await markAlertsPublished(tx, alerts);
          return alerts;
        });
      const first = await publish(() => db.transaction((tx) => releaseAlert(tx, "default", 1, [])));
      const second = await publish();
      expect([second[0]?.matches.length, await publish()]).toEqual([2, []]);

      for (const batches of [[first, second], [[...first, ...second]]]) {
        await db.query("DELETE FROM alerts");
        for (const batch of batches) await db.transaction((tx) => restoreAlerts(tx, batch));
        expect(await db.query("SELECT rules FROM analytics.alerts")).toEqual([{ rules: ["First", "Late"] }]);
      }
    },
    [],
  ));
