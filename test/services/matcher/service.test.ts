import { expect, it, onTestFinished } from "vitest";
import { Unavailable } from "../../../infra/runtime/errors.ts";
import { createMetrics } from "../../../infra/runtime/metrics.ts";
import { start as startMatcher } from "../../../services/matcher/service.ts";
import { isDrained, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";

it("does not try a changed rule on records that it reads a second time", async () => {
  const pipeline = await startPipeline({ services: ["api", "sink"] });
  onTestFinished(pipeline.stop);
  const { api, db, bus, context } = pipeline;
  const sourceId = await insertSource(db);
  const rule = await api("POST", "/api/v1/rules", { name: "Water", include_keywords: ["weir"] });
  async function readAllAs(group, title, count) {
    await store(db, [itemRecord(sourceId, title, { title })]);
    await expect.poll(() => pipeline.values("changes")).toHaveLength(count);
    const consume = (supervisor, options) => bus.consume(supervisor, { ...options, group });
    const matcher = await startMatcher({ ...context, bus: { ...bus, consume }, metrics: createMetrics() });
    await until(() => isDrained(bus, "changes", group)).finally(matcher.stop);
  }
  await readAllAs("matcher", "Old dam", 1);
  await api("PATCH", `/api/v1/rules/${rule.body.id}`, { include_keywords: ["dam"] });
  await readAllAs("matcher-without-offsets", "New dam", 2);
  expect((await api("GET", "/api/v1/alerts")).body.data).toMatchObject([{ item: { title: "New dam" } }]);
});

it("publishes an alert that a matcher committed and died with, past a record that is no change", async () => {
  const pipeline = await startPipeline({ services: ["api", "sink"], env: { FRESHET_LOG_LEVEL: "silent" } });
  onTestFinished(pipeline.stop);
  const { api, db, bus, context } = pipeline;
  const sourceId = await insertSource(db);
  await api("POST", "/api/v1/channels", { type: "webhook", url: "http://127.0.0.1/hook" });
  const rule = await api("POST", "/api/v1/rules", { name: "Floods", include_keywords: ["洪水"] });
  await bus.send("changes", [
    { key: `${sourceId}:junk`, value: Buffer.from("junk") },
    { key: `${sourceId}:erased`, value: null },
  ]);
  await store(db, [itemRecord(sourceId, "a", { title: "南部洪水预警" })]);

  const cutOff = { ...bus, send: () => Promise.reject(new Unavailable("Kafka is away")) };
  const first = await startMatcher({ ...context, bus: cutOff, metrics: createMetrics() });
  await expect.poll(() => db.query("SELECT alert_id FROM deliveries")).toHaveLength(1);
  await first.stop();
  expect(await pipeline.values("alerts")).toEqual([]);

  const second = await startMatcher(context);
  onTestFinished(second.stop);
  await expect
    .poll(() => pipeline.values("alerts"))
    .toMatchObject([
      { tenant: "default", item: { external_id: "a" }, matches: [{ rule_id: rule.body.id, words: ["洪水"] }] },
    ]);
  expect(await db.query("SELECT stage, key FROM dead_letters")).toEqual([
    { stage: "matcher", key: `${sourceId}:junk` },
  ]);
});
