import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { CATALOG } from "../../../schemas/catalog.ts";
import { TOPIC_NAMES } from "../../../schemas/topics.ts";
import { startServices } from "../../../services/cli/wiring/services.ts";
import { runCli } from "../../support/cli.ts";
import { startRegistry } from "../../support/managed/registry.ts";
import { readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { rss } from "../../support/web.ts";

async function setUp() {
  const sandbox = await createSandbox();
  const owner = new kafkajs.Kafka({ brokers: sandbox.env.KAFKA_BROKERS.split(","), logLevel: 0 }).admin();
  onTestFinished(() => owner.disconnect().then(sandbox.remove));
  const topics = (...args) => runCli(["topics", ...args], sandbox.env);
  const start = (env, names: any = ["sink"]) => startServices(readSettings({ ...sandbox.env, ...env }), names);
  return { sandbox, owner, topics, start };
}

test("what freshet needs is printed with no cluster at hand", async () => {
  const env = { FRESHET_TOPIC_PREFIX: "news.", FRESHET_PARTITIONS: "12", KAFKA_BROKERS: "unused.invalid:1" };
  const [table, script] = await Promise.all([runCli(["topics"], env), runCli(["topics", "--script"], env)]);
  expect(table.stdout).toMatch(
    /news\.changes: 12 partitions, 3 replicas[\s\S]*news\.sink +news\.items[\s\S]*group news\.\*/,
  );
  expect(script.stdout).toContain("--topic news.items --partitions 12 --replication-factor 3");
});

test("a topic that would lose records stops a start, until `topics update` mends it", async () => {
  const { sandbox, owner, topics, start } = await setUp();
  const name = `${sandbox.name}.changes`;
  await owner.createTopics({
    waitForLeaders: false,
    topics: [{ topic: name, configEntries: [{ name: "flush.ms", value: "777" }] }],
  });
  await until(async () => (await owner.listTopics()).includes(name));
  async function configOf(config) {
    const { resources } = await owner.describeConfigs({ resources: [{ type: 2, name, configNames: [config] }] } as any);
    return resources[0].configEntries[0].configValue;
  }

  await expect(start({})).rejects.toThrow(/changes: cleanup\.policy is delete/);
  expect(await topics("check")).toMatchObject({ code: 1, stdout: expect.stringContaining("items: it does not exist") });
  expect((await topics("update")).code).toBe(0);
  expect(await configOf("cleanup.policy")).toBe("compact");
  const created = await topics("create", "--json");
  expect(created).toMatchObject({ code: 0 });
  expect(JSON.parse(created.stdout).created).toHaveLength(TOPIC_NAMES.length - 1);
  expect(await topics("check", "--json")).toMatchObject({ code: 0, stdout: "[]\n" });
  expect(await configOf("flush.ms")).toBe("777");
});

test("a stage whose offset is outside the log names the command that gets it going again", async () => {
  const { sandbox, owner, topics, start } = await setUp();
  const api = await startPipeline({ sandbox, services: ["api"] });
  onTestFinished(api.stop);
  const source = await insertSource(api.db);
  for (const id of ["read", "lost", "left"]) await sendSnapshot(api.bus, source, rss([{ id }]));
  await api.bus.admin.commitOffsets("snapshots", "normalizer", new Map([[1, 1]]));
  await owner.fetchTopicOffsets(api.bus.topicName("snapshots"));
  await owner.deleteTopicRecords({
    topic: api.bus.topicName("snapshots"),
    partitions: [{ partition: 1, offset: "2" }],
  });

  const stopped = await start({}, ["normalizer"]);
  expect((await stopped.failed.finally(stopped.stop)).message).toContain("`freshet topics reset normalizer`");
  expect((await api.api("GET", "/api/v1/status")).body.findings).toContainEqual(
    expect.objectContaining({ code: "records_lost" }),
  );
  expect(JSON.parse((await topics("reset", "normalizer", "--json")).stdout)).toEqual([
    { partition: 1, from: 1, to: 2 },
  ]);

  const normalizer = await startPipeline({ sandbox, services: ["normalizer"] });
  onTestFinished(normalizer.stop);
  await expect.poll(() => api.values("items")).toMatchObject([{ external_id: "left" }]);
  expect((await topics("reset", "normalizer", "--all")).stderr).toContain("Stop every normalizer first");
});

test.each([
  ["from the built-in registry to one with other ids", undefined, 101],
  ["from the built-in registry to one whose ids overlap", undefined, 2],
  ["from an outside registry to the built-in one", 101, undefined],
])("switching %s is a stop, with no dead letter", async (_name, before, after) => {
  const { sandbox, start } = await setUp();
  const registry = await startRegistry({ firstId: before ?? after });
  onTestFinished(registry.stop);
  const envFor = (firstId) => (firstId ? { SCHEMA_REGISTRY_URL: registry.url } : {});
  const first = await startPipeline({ sandbox, services: ["sink"], env: envFor(before) });
  await sendSnapshot(first.bus, await insertSource(first.db), rss([{ id: "a" }]));
  await until(async () => (await readTopic(first.bus, "sources")).length);
  await first.stop();

  const registered = registry.schemas.length;
  await expect(start(envFor(after), ["normalizer"])).rejects.toThrow("written with another schema registry");
  const rebuilt = await runCli(["rebuild"], { ...sandbox.env, ...envFor(after) });
  expect(rebuilt.stderr).toContain("written with another schema registry");
  expect(registry.schemas).toHaveLength(registered);
  const again = await start(envFor(before), []);
  expect(await again.context.db.query("TABLE dead_letters").finally(again.stop)).toEqual([]);
});

test("`topics register` moves to an empty registry that has no IMPORT mode, and stray records stop no start", async () => {
  const { sandbox, start } = await setUp();
  const [registry, used] = await Promise.all([startRegistry({ firstId: 1 }), startRegistry({ firstId: 50 })]);
  onTestFinished(() => void [registry.stop(), used.stop()]);
  const { context, stop } = await start({}, []);
  for (const topic of ["changes", "alerts", "erasures", "sources"] as const)
    await context.bus.send(topic, [{ key: "1:stray", value: Buffer.from([0, 0, 0, 9, 9, 1]) }]);
  await sendSnapshot(context.bus, 1, rss([])).finally(stop);
  const register = ({ url }) => runCli(["topics", "register"], { ...sandbox.env, SCHEMA_REGISTRY_URL: url });
  expect(await register(used)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("id 50, and the topics need 1"),
  });
  expect(await register(registry)).toMatchObject({ code: 0 });
  expect(registry.schemas.map(({ id }) => id)).toEqual(CATALOG.map(({ id }) => id));
  await expect(
    start({ SCHEMA_REGISTRY_URL: registry.url }, []).then((running) => running.stop()),
  ).resolves.toBeUndefined();
});
