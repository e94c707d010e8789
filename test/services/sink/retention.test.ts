// An item that is erased alone, or that expires. A whole source's erasure is tested with the API's sources.
import { afterEach, beforeEach, expect, test } from "vitest";
import { noteExport } from "../../../db/export/positions.ts";
import { takeRepairs } from "../../../db/items/relay.ts";
import { raiseNotices } from "../../../db/notices/notices.ts";
import { queueRefill } from "../../../db/topics/refill.ts";
import { publishChanges } from "../../../services/runtime/publish-changes.ts";
import { publishErasures } from "../../../services/runtime/sources/erasure.ts";
import { applyRetention } from "../../../services/sink/retention.ts";
import { backupsOf } from "../../support/backups.ts";
import { runCli } from "../../support/cli.ts";
import { openEvents } from "../../support/events.ts";
import { replay, settleAlerts, whileRunning } from "../../support/history.ts";
import { readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, sendSnapshot, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { countRows, tablesHolding, titles } from "../../support/tables.ts";
import { rss } from "../../support/web.ts";

const MARK = "zqxmarker";

let sandbox;
beforeEach(async () => {
  sandbox = await createSandbox({ env: { FRESHET_ITEM_RETENTION_DAYS: "30" } });
});
afterEach(() => sandbox.remove());

async function letDaysPass(db, days) {
  for (const [table, time] of Object.entries({
    item_heads: "fetched_at",
    revisions: "committed_at",
    notices: "created_at",
  })) {
    await db.query(`UPDATE ${table} SET ${time} = ${time} - make_interval(days => $1)`, [days]);
  }
}

const idOf = async (db, externalId) =>
  (await db.query("SELECT id FROM items WHERE external_id = $1", [externalId]))[0].id;

async function eventsOf({ bus }, key) {
  const records = (await readTopic(bus, "changes")).filter((record) => record.key === key);
  return Promise.all(records.map(async ({ value }) => value && (await bus.codec.decode("change", value)).change));
}

test("what was erased or has expired stays away while its feed lists it, through replays and rebuilds", async () => {
  const backups = backupsOf(sandbox);
  const feed = (edition, ...more) =>
    rss([
      { id: "old", title: `Weir ${MARK} old, ${edition}`, date: new Date("2020-02-02") },
      { id: "undated", title: `Weir ${MARK} undated, ${edition}` },
      {
        id: `renamed-${edition}`,
        title: `Weir ${MARK} renamed`,
        link: `https://example.com/2020/weir?s=${edition}`,
        description: "It has no date.",
      },
      {
        id: "redated",
        title: `Weir ${MARK} redated`,
        date: new Date(edition === "first" ? "2020-03-03" : Date.now() + 60_000),
      },
      ...more,
    ]);
  const secret = (edition, date?) => ({ id: "secret", title: `Weir ${MARK} secret, ${edition}`, date });
  async function poll(pipeline, body) {
    await sendSnapshot(pipeline.bus, source, body);
    await settleAlerts(pipeline);
  }
  let source;
  await whileRunning(sandbox, async (pipeline) => {
    await pipeline.api("POST", "/api/v1/rules", { name: "weirs", query: "weir", alert_on_edits: true });
    source = await insertSource(pipeline.db);
    await poll(pipeline, feed("first"));
    await letDaysPass(pipeline.db, 31);
    await poll(pipeline, feed("first", secret("first")));
  });
  await backups.take();

  await whileRunning(sandbox, async (pipeline) => {
    const { db, bus, api } = pipeline;
    await expect.poll(async () => Object.keys(await titles(db, source))).toEqual(["secret"]);
    const stream = await openEvents(`${pipeline.httpUrl}/api/v1/events`, pipeline.key);
    const id = await idOf(db, "secret");
    const [{ key, value }] = (await readTopic(bus, "changes")).filter(({ key }) => key === `${source}:secret`);
    expect(await countRows(db, "alerts")).toBe(1);
    expect(
      (await api("POST", `/api/v1/items/${id}/erase`, undefined, { key: await pipeline.keyFor("acme") })).status,
    ).toBe(404);
    expect((await runCli(["items", "erase", `${id}`, "--yes"], pipeline.env)).stdout).toContain(
      `Erased item ${id} from`,
    );
    for (const path of ["", "/revisions"]) expect((await api("GET", `/api/v1/items/${id}${path}`)).status).toBe(404);
    for (const each of ["old", "secret"]) {
      expect(await eventsOf(pipeline, `${source}:${each}`)).toEqual(["created", "withdrawn", null]);
    }
    await expect.poll(() => stream.changes()).toMatchObject([{ name: "withdrawn", data: { item_id: id } }]);
    await stream.close();
    expect(await db.query("TABLE search_segments")).toEqual([]);
    expect((await api("GET", `/api/v1/sources/${source}`)).body.item_count).toBe(0);

    // A stalled send lands behind the tombstone.
    await bus.send("changes", [{ key, value }]);
    await expect.poll(async () => (await eventsOf(pipeline, key)).slice(3)).toEqual(["created", "withdrawn", null]);
    await publishErasures(pipeline.context);
    expect(await db.query("SELECT FROM erased_items WHERE external_id IS NOT NULL")).toEqual([]);
  });

  await backups.restore();
  await expect(startPipeline({ sandbox })).rejects.toThrow(/freshet rebuild/);
  for (const [edition, lose] of [() => undefined, backups.drop].entries()) {
    await lose();
    expect(await runCli(["rebuild"], sandbox.env)).toMatchObject({ code: 0 });
    await whileRunning(sandbox, async (pipeline) => {
      await pipeline.api("POST", "/api/v1/rules", { name: `again ${edition}`, query: "weir" });
      await poll(pipeline, feed(edition, secret(edition, new Date(Date.now() + 60_000))));
      expect(await replay(pipeline, { apply: true })).toMatchObject({ counts: { added: 0 } });
      expect(await tablesHolding(pipeline.db, MARK)).toEqual([]);
      expect([await countRows(pipeline.db, "alerts"), await countRows(pipeline.db, "analytics.changes")]).toEqual([
        0, 5,
      ]);
    });
  }

  await whileRunning(sandbox, async (pipeline) => {
    await poll(pipeline, rss([{ id: "old", title: "Weir shut again", date: new Date(Date.now() + 60_000) }]));
    expect(await countRows(pipeline.db, "alerts")).toBe(1);
    await poll(pipeline, rss([{ id: "old", title: "Weir open" }]));
    expect(await titles(pipeline.db, source)).toEqual({ old: "Weir open" });
    expect(await runCli(["rebuild", "--check"], sandbox.env)).toMatchObject({ code: 0 });
  });
});

test("an item's age runs from its last change, and its source's retention comes first", () =>
  whileRunning(sandbox, async (pipeline) => {
    const { db, bus, api, context } = pipeline;
    const add = async (retention_days) =>
      (await api("POST", "/api/v1/sources", { type: "external", retention_days })).body.id;
    const [usual, brief, forEver, complete] = [await add(null), await add(2), await add(0), await insertSource(db)];
    const first = [usual, brief, forEver].flatMap((source) => ["a", "edited"].map((id) => itemRecord(source, id)));
    await store(db, first);
    await sendSnapshot(bus, complete, rss([{ id: "listed" }, { id: "dropped" }], { complete: true }));
    await sendSnapshot(bus, complete, rss([{ id: "listed" }], { complete: true }));
    await raiseNotices(
      db,
      [brief, forEver, null].map((sourceId) => ({
        tenantId: "default",
        sourceId,
        kind: "test",
        dedupeKey: `${sourceId}`,
        message: "",
      })),
    );
    async function leftAfter(days) {
      await settleAlerts(pipeline);
      await letDaysPass(db, days);
      await applyRetention(context);
      return (await db.query("SELECT source_id, external_id FROM item_heads ORDER BY 1, 2")).map((row) =>
        Object.values(row).join(),
      );
    }
    const lasting = [`${forEver},a`, `${forEver},edited`];
    expect(await leftAfter(1)).toHaveLength(8);
    expect(await leftAfter(28)).toEqual([
      `${usual},a`,
      `${usual},edited`,
      ...lasting,
      `${complete},dropped`,
      `${complete},listed`,
    ]);
    await store(db, [itemRecord(usual, "edited", { title: "Anew" })]);
    expect(await leftAfter(2)).toEqual([`${usual},edited`, ...lasting, `${complete},listed`]);
    expect(await db.query("SELECT source_id FROM notices")).toEqual([{ source_id: forEver }]);

    expect(await store(db, first)).toEqual([]);
    expect(await store(db, [itemRecord(brief, "a")])).toMatchObject([{ change: "created", revision: 1 }]);
    await sendSnapshot(bus, complete, rss([{ id: "listed" }, { id: "dropped" }], { complete: true }));
    await until(async () => "dropped" in (await titles(db, complete)));
    expect((await pipeline.values("sources")).findLast(({ id }) => id === brief).retention_days).toBe(2);
  }));

test("a refill sends no tombstone for an expired item's id once a new item has it", async () => {
  await whileRunning(sandbox, async (pipeline) => {
    const { db, api, context } = pipeline;
    const source = (await api("POST", "/api/v1/sources", { type: "external" })).body.id;
    // The mark keeps the id for this export.
    await noteExport(db, "changes", "lake", 0, true);
    await store(db, [itemRecord(source, "a")]);
    await settleAlerts(pipeline);
    await letDaysPass(db, 31);
    await applyRetention(context);
    await store(db, [itemRecord(source, "a")]);
    await settleAlerts(pipeline);
    await db.transaction(async (tx) => {
      await queueRefill(tx, 3);
      for (const _ of ["item", "mark"]) await publishChanges(tx, pipeline.bus, await takeRepairs(tx, 3, 1));
    });
    expect(await eventsOf(pipeline, `${source}:a`)).toEqual(["created", "withdrawn", null, "created", "created"]);
    expect(await pipeline.values("erasures")).toHaveLength(2);
  });
});
