import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { METADATA_AGE_MS } from "../../../infra/kafka/cluster.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import { sourceIdOfKey, TOPIC_NAMES } from "../../../schemas/topics.ts";
import { runCli } from "../../support/cli.ts";
import { feedWithFault, replay, settleAlerts } from "../../support/history.ts";
import { readTopic, startPipeline } from "../../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../../support/records.ts";
import { countRows, titles } from "../../support/tables.ts";
import { rss } from "../../support/web.ts";

test("added partitions are used at once, and `topics repartition` leaves each key in one", async () => {
  const pipeline = await startPipeline({
    services: ["normalizer", "sink", "extractor", "grouper", "matcher", "notifier", "api"],
  });
  const { db, bus, api, env } = pipeline;
  const owner = new kafkajs.Kafka({ brokers: [env.KAFKA_BROKERS], logLevel: 0 }).admin();
  onTestFinished(() => owner.disconnect().then(pipeline.stop));
  const findings = async () => (await api("GET", "/api/v1/status")).body.findings.map(({ code }) => code);

  // From two partitions to three, source 2 moves to the new one, and 3 to an earlier one.
  const [stays, erased, moves] = [await insertSource(db), await insertSource(db), await insertSource(db)];
  for (const id of [stays, erased]) await sendSnapshot(bus, id, rss([{ id: "a", title: "Old flood" }]));
  await feedWithFault(pipeline, moves, rss([{ id: "a", title: "Old flood" }]), (item) =>
    Object.assign(item, { title: "Wrong flood" }),
  );
  await settleAlerts(pipeline);
  await api("POST", "/api/v1/rules", { name: "Floods", query: "flood" });
  await bus.admin.commitOffsets("changes", "slow-reader", new Map([[0, 0]]));

  await owner.createPartitions({
    topicPartitions: TOPIC_NAMES.map((topic) => ({ topic: bus.topicName(topic), count: 3 })),
  });
  await expect.poll(findings).toEqual(["partitions_added"]);
  await pause(METADATA_AGE_MS);
  for (const id of [erased, moves]) await sendSnapshot(bus, id, rss([{ id: "b", title: "New" }]));
  await expect.poll(() => titles(db, erased)).toEqual({ a: "Old flood", b: "New" });
  await settleAlerts(pipeline);
  expect(await replay(pipeline, { source_ids: [moves] })).toMatchObject({ snapshots: 2, counts: { changed: 1 } });
  const erasure = await api("POST", `/api/v1/sources/${erased}/erase`);
  expect(erasure.body.topics).toContainEqual({ topic: bus.topicName("changes"), gone_by: null });

  const repartition = (...args) => runCli(["topics", "repartition", ...args], env);
  expect(await repartition("--wait", "0")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(bus.groupName("slow-reader")),
  });
  expect(await repartition("--force")).toMatchObject({ code: 0, stderr: "" });
  await settleAlerts(pipeline);
  for (const topic of ["changes", "sources", "erasures", "stories"]) {
    expect((await readTopic(bus, topic)).filter(({ key, partition }) => sourceIdOfKey(key)! % 3 !== partition)).toEqual(
      [],
    );
    expect(await bus.admin.configs(topic as any)).toMatchObject({ "cleanup.policy": "compact" });
  }
  // A consumer that starts now, and deletes at each tombstone, is left with just the live items.
  const last = new Map((await readTopic(bus, "changes")).map(({ key, value }) => [key, value]));
  expect([...last.keys()].filter((key) => last.get(key)).sort()).toEqual(["1:a", "3:a", "3:b"]);
  expect(await countRows(db, "alerts")).toBe(0);
  expect(await runCli(["rebuild", "--check"], env)).toMatchObject({ code: 0 });
  await expect.poll(findings).toEqual([]);
});
