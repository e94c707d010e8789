import { expect, onTestFinished, test } from "vitest";
import { startWebhookReceiver } from "../../support/channels/webhook.ts";
import { feedWithFault, replay, settleAlerts, whileRunning } from "../../support/history.ts";
import { consumerGroupsTool } from "../../support/kafka-tools.ts";
import { isDrained } from "../../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { rss } from "../../support/web.ts";

const GROUPS = { normalizer: "snapshots", sink: "items", matcher: "changes", notifier: "alerts" };
const TABLES = ["items", "revisions", "alerts", "deliveries", "delivery_attempts", "notices", "dead_letters"];

const stateOf = ({ db }) => Promise.all(TABLES.map((table) => db.query(`SELECT * FROM ${table} ORDER BY 1`)));

test("resetting every group with Kafka's own tool repeats no row, revision, alert or message", async () => {
  const [sandbox, receiver] = [await createSandbox(), await startWebhookReceiver()];
  onTestFinished(async () => void (await Promise.all([sandbox.remove(), receiver.close()])));
  const [a, b, c] = ["a", "b", "c"].map((id) => ({ id, title: `Weir ${id}` }));

  const before = await whileRunning(sandbox, async (pipeline) => {
    const { db, bus, api } = pipeline;
    await api("POST", "/api/v1/channels", { type: "webhook", url: receiver.url });
    await api("POST", "/api/v1/rules", { name: "weirs", include_keywords: ["weir"], alert_on_edits: true });
    const [list, mended] = [await insertSource(db), await insertSource(db)];
    for (const entries of [[a], [a, b], [a, { ...b, title: "Weir gone" }], [a, b], [b], [b, c]]) {
      await sendSnapshot(bus, list, rss(entries, { complete: true }));
    }
    await sendSnapshot(bus, list, "<html>Back soon</html>");
    await feedWithFault(pipeline, mended, rss([{ id: "z" }]), (item) => Object.assign(item, { external_id: "wrong" }));
    await settleAlerts(pipeline);
    await replay(pipeline, { apply: true, prune: true });
    await api("POST", "/api/v1/rules", { name: "made later", include_keywords: ["item", "gone"] });
    await settleAlerts(pipeline);
    return stateOf(pipeline);
  });
  const sent = receiver.alerts().length;
  // Two new items and one edit. The return to the first wording has no new date, so it is no news.
  expect(sent).toBe(3);

  const groups = Object.keys(GROUPS).flatMap((group) => ["--group", sandbox.env.FRESHET_TOPIC_PREFIX + group]);
  const reset = ["--reset-offsets", "--all-topics", "--to-earliest", "--execute"];
  await consumerGroupsTool(sandbox.env.KAFKA_BROKERS, [...groups, ...reset]);
  const drained = ({ bus }) =>
    Promise.all(Object.entries(GROUPS).map(([group, topic]) => isDrained(bus, topic, group)));
  expect(await whileRunning(sandbox, drained, [])).toEqual([false, false, false, false]);

  const after = await whileRunning(sandbox, async (pipeline) => {
    await settleAlerts(pipeline);
    return stateOf(pipeline);
  });
  expect(after).toEqual(before);
  expect(receiver.alerts()).toHaveLength(sent);
});
