import { expect, onTestFinished, test } from "vitest";
import { refill } from "../../../services/cli/commands/topics/refill.ts";
import { backupsOf } from "../../support/backups.ts";
import { runCli } from "../../support/cli.ts";
import { settleAlerts, whileRunning } from "../../support/history.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { itemRecord, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { SENTENCES, TEXT, TITLE } from "../domain/stories/wire.ts";

const SERVICES = ["sink", "grouper", "matcher", "notifier", "api"];
const WIRE = { title: TITLE, summary: SENTENCES[0], details: { text: TEXT } };

const stories = (db) => db.query("TABLE item_stories ORDER BY item_id");

async function add({ api, db }, fields) {
  const source = await api("POST", "/api/v1/sources", { type: "external", title: "Paper" });
  const [{ itemId }] = await store(db, [itemRecord(source.body.id, "a", fields)]);
  return until(async () => (await stories(db)).find(({ item_id }) => item_id === itemId));
}

test("a refill publishes the stories again, and a rebuild restores them with their ids and the alerts' signatures", async () => {
  const sandbox = await createSandbox();
  onTestFinished(sandbox.remove);
  const backups = backupsOf(sandbox);
  await whileRunning(sandbox, ({ api }) => api("POST", "/api/v1/rules", { name: "a", query: "clay" }), ["api"]);
  await backups.take();
  const before = await whileRunning(
    sandbox,
    async (pipeline) => {
      const { api, bus, db } = pipeline;
      // Grouped afresh without the erased item, the others would get another story.
      const erased = await add(pipeline, { title: "Sea wall delayed again by harbour board" });
      for (const fields of [WIRE, WIRE])
        expect(await add(pipeline, fields)).toMatchObject({ story_id: erased.item_id });
      await api("POST", `/api/v1/items/${erased.item_id}/erase`);
      await settleAlerts(pipeline);
      await until(async () => (await db.query("SELECT FROM relay WHERE published_story_seq = 3")).length > 0);
      const ranges = await bus.admin.ranges("stories");
      await bus.admin.deleteRecords("stories", new Map(ranges.map(({ partition, to }) => [partition, to])));
      await refill(pipeline);
      await expect.poll(async () => (await pipeline.values("stories")).filter(Boolean)).toHaveLength(2);
      return stories(db);
    },
    SERVICES,
  );

  await backups.restore();
  await expect(startPipeline({ sandbox, services: ["grouper"] })).rejects.toThrow("behind the topics");
  const { stdout, stderr } = await runCli(["rebuild", "--json"], sandbox.env);
  expect(JSON.parse(stdout), stderr).toMatchObject({ items: 2, restored_stories: 2 });
  await whileRunning(
    sandbox,
    async (pipeline) => {
      expect(await stories(pipeline.db)).toEqual(before);
      const [{ story_id, item_id }] = before;
      const copy = await add(pipeline, WIRE);
      expect(copy).toMatchObject({ story_id, copy_of: item_id, seq: 4 });
      await expect
        .poll(() => pipeline.db.query("SELECT held_reason FROM alerts WHERE item_id = $1", [copy.item_id]))
        .toEqual([{ held_reason: "copy" }]);
    },
    SERVICES,
  );
});
