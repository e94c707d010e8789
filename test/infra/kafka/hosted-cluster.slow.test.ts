import { createCipheriv, hash } from "node:crypto";
import kafkajs from "kafkajs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../../infra/kafka/client.ts";
import { createReader } from "../../../infra/kafka/reader.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { startServices } from "../../../services/cli/wiring/services.ts";
import { backupsOf } from "../../support/backups.ts";
import { runCli } from "../../support/cli.ts";
import { replay, settleAlerts } from "../../support/history.ts";
import { startHostedKafka } from "../../support/managed/hosted-kafka.ts";
import { isDrained, readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { sourcesOf } from "../../support/polling.ts";
import { insertSource, itemRecord } from "../../support/records.ts";
import { createSandbox, testServers } from "../../support/sandbox.ts";
import { countRows } from "../../support/tables.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";
import { rss, startFeedServer, startReceiver } from "../../support/web.ts";

const folder = temporaryFolders()();
let kafka;
let owner;
beforeAll(async () => {
  kafka = await startHostedKafka(folder, {
    "group.min.session.timeout.ms": 7000,
    "group.consumer.heartbeat.interval.ms": 500,
    "group.consumer.min.heartbeat.interval.ms": 500,
  });
  owner = new kafkajs.Kafka({ brokers: [kafka.brokers], logLevel: 0 }).admin();
});
afterAll(async () => {
  await owner?.disconnect();
  await kafka?.stop();
});

async function newSandbox() {
  const sandbox = await createSandbox({ servers: { ...testServers(), brokers: kafka.brokers } });
  onTestFinished(sandbox.remove);
  return sandbox;
}

async function start(options = {}) {
  const pipeline = await startPipeline({ sandbox: await newSandbox(), ...options });
  onTestFinished(pipeline.stop);
  return pipeline;
}

/** Words that no codec can shrink by more than a quarter. */
function noise(seed, length) {
  const bytes = createCipheriv("aes-256-ctr", hash("sha256", seed, "buffer"), Buffer.alloc(16)).update(
    Buffer.alloc(length),
  );
  return `${bytes
    .toString("base64")
    .replace(/\+/g, " x")
    .slice(0, length - 1)}.`.replace(/^ /, "x");
}

/** A topic as any other client finds it. */
async function stored({ bus, context }, topic) {
  const reader = createReader(createClient(context.settings, context.log));
  const raw = { admin: bus.admin, read: (name, range) => reader.read(bus.topicName(name), range) };
  return readTopic(raw, topic).finally(reader.close);
}

const digests = async (db) =>
  Object.fromEntries(
    (await db.query("SELECT external_id, md5(full_text) FROM items")).map((row) => [row.external_id, row.md5]),
  );

test("a 26 MB feed and 2 MB items pass a 1 MB limit, and replay, rebuild and erasure are right", async () => {
  const sandbox = await newSandbox();
  const [feeds, receiver] = await Promise.all([startFeedServer(), startReceiver()]);
  onTestFinished(async () => void (await Promise.all([feeds.stop(), receiver.stop()])));
  let pipeline = await startPipeline({ sandbox });
  onTestFinished(() => pipeline.stop());
  await pipeline.api("POST", "/api/v1/rules", { name: "Floods", query: "flood" });
  await pipeline.api("POST", "/api/v1/channels", { type: "webhook", url: receiver.url });

  const rest = Array.from({ length: 220 }, (_, id) => ({ id, description: noise(`${id}`, 100_000) }));
  const large = [
    { id: "plain", description: `A flood.${" The river rose again.".repeat(90_000)}` },
    // The word lies beyond what a stand-in keeps.
    { id: "noisy", description: `${noise("start", 400_000)} A flood. ${noise("end", 1_590_000)}` },
  ];
  const source = await sourcesOf(pipeline).add(feeds.set("/feed.xml", rss(rest.slice(0, 1))));
  const document = rss([...large, ...rest]);
  expect(document.length).toBeGreaterThan(26e6 - 1e5);
  feeds.set("/feed.xml", document);
  await sourcesOf(pipeline).refresh(source.id);
  await settleAlerts(pipeline);
  const texts = Object.fromEntries([...large, ...rest].map(({ id, description }) => [id, hash("md5", description)]));
  expect(await digests(pipeline.db)).toEqual(texts);
  expect(receiver.received.map(({ body }) => body.data.item.external_id).sort()).toEqual(["noisy", "plain"]);
  expect(await countRows(pipeline.db, "dead_letters")).toBe(0);

  // A client that knows nothing of parts finds one whole change for each item. Only what no codec can fit is cut.
  const old = kafka.javaClient("consume", pipeline.bus.topicName("changes"), {
    "group.id": "old",
    "auto.offset.reset": "earliest",
  });
  await until(() => old.lines.length >= 222).finally(old.end);
  const changes = await Promise.all(
    old.lines.map(([, , value]) => pipeline.bus.codec.decode("change", Buffer.from(value, "base64"))),
  );
  const cut = changes.filter(({ external_id, details }) => hash("md5", details.text) !== texts[external_id]);
  expect([changes.length, cut.map(({ external_id }) => external_id)]).toEqual([222, ["noisy"]]);
  expect(large[1].description.startsWith(cut[0].details.text)).toBe(true);
  for (const { value } of await stored(pipeline, "items")) await pipeline.bus.codec.decode("item", value);

  const [{ id }] = await pipeline.db.query("SELECT id FROM items WHERE external_id = 'noisy'");
  const served = await pipeline.api("GET", `/api/v1/items/${id}/revisions/1/snapshot`);
  expect(hash("md5", served.body)).toBe(hash("md5", document));
  expect(await replay(pipeline)).toMatchObject({
    state: "done",
    snapshots: 2,
    aged_out_before: null,
    counts: { added: 0, changed: 0, withdrawn: 0 },
  });

  // With the snapshots and items gone, as after their retention, the compacted topics alone hold the whole text.
  await pipeline.stop();
  for (const topic of ["snapshots", "items"]) {
    const partitions = [0, 1].map((partition) => ({ partition, offset: "-1" }));
    await owner.fetchTopicOffsets(pipeline.bus.topicName(topic));
    await owner.deleteTopicRecords({ topic: pipeline.bus.topicName(topic), partitions });
  }
  await backupsOf(sandbox).drop();
  expect(await runCli(["rebuild"], sandbox.env)).toMatchObject({ code: 0 });
  expect(await runCli(["rebuild", "--check"], sandbox.env)).toMatchObject({ code: 0 });
  pipeline = await startPipeline({ sandbox, services: ["api", "sink"] });
  expect(await digests(pipeline.db)).toEqual(texts);

  const liveParts = async () =>
    [...new Map((await stored(pipeline, "overflow")).map(({ key, value }) => [key, value])).values()].filter(Boolean);
  expect(await liveParts()).toHaveLength(3);
  const erased = await pipeline.api("POST", `/api/v1/sources/${source.id}/erase`);
  // This cluster lets nobody say how soon it must compact.
  expect(erased.body.topics).toContainEqual({ topic: pipeline.bus.topicName("changes"), gone_by: null });
  expect(erased.body.topics).toContainEqual({ topic: pipeline.bus.topicName("overflow"), gone_by: null });
  await expect.poll(liveParts).toEqual([]);
});

test("the sink reads what Java's producer compresses, and a batch that expands too far stops nothing", async () => {
  const { bus, db } = await start({ services: ["sink"] });
  const source = await insertSource(db, { type: "external" });
  const line = (codec, id, summary) =>
    `${codec} ${source}:${id} ${bus.codec.encode("item", itemRecord(source, id, { summary }).entry.item).toString("base64")}`;
  const produce = (lines, configs = {}) =>
    kafka.javaClient("produce", bus.topicName("items"), configs).end(lines.join("\n"));
  const huge = { "max.request.size": 1e8, "buffer.memory": 1e8 };
  await produce([line("zstd", "huge", "a".repeat(65e6))], huge);
  const codecs = ["none", "gzip", "snappy", "lz4", "zstd"];
  const lines = codecs.flatMap((codec) =>
    Array.from({ length: 600 }, (_, n) => line(codec, `${codec}-${n}`, noise(`${n}`, 400))),
  );
  await produce(lines, { "batch.size": 500_000, "linger.ms": 5000 });

  await until(() => isDrained(bus, "items", "sink"));
  expect(await db.query("SELECT count(*), count(DISTINCT summary) AS texts FROM items")).toEqual([
    { count: 3000, texts: 600 },
  ]);
  expect(await db.query("SELECT error FROM dead_letters")).toEqual([
    { error: expect.stringContaining("zstd data is damaged, or expands to over 64 MB") },
  ]);
});

test.each([
  ["freshet leads", "classic", true],
  ["Java leads", "classic", false],
  ["the broker assigns", "consumer", false],
])(
  "a group is shared with Java's consumer when %s, with nothing lost or repeated",
  async (_name, protocol, isFirst) => {
    const { bus, context } = await start({ services: [] });
    const ours: string[] = [];
    const configs = {
      "group.id": bus.groupName("sink"),
      "group.protocol": protocol,
      "auto.offset.reset": "earliest",
      "auto.commit.interval.ms": 100,
    };
    const handle = async (records) => void ours.push(...records.map(({ key }) => key));
    const join = () => bus.consume(context, { topic: "items", group: "sink", concurrency: 1, handle });
    const sent: string[] = [];
    async function round() {
      const keys = [`0:${sent.length}`, `1:${sent.length}`];
      sent.push(...keys);
      await bus.send(
        "items",
        keys.map((key) => ({ key, value: Buffer.from(key) })),
      );
      await until(() => isDrained(bus, "items", "sink"));
      return keys.filter((key) => ours.includes(key)).length;
    }

    let member = isFirst ? join() : undefined;
    onTestFinished(() => member?.stop());
    if (member) await round();
    const java = kafka.javaClient("consume", bus.topicName("items"), configs);
    onTestFinished(() => java.end());
    await round();
    member ??= join();
    await until(async () => (await round()) === 1);
    await java.end();
    expect(await round()).toBe(2);
    expect([...ours, ...java.lines.map(([, key]) => key)].sort()).toEqual(sent.toSorted());
    expect(java.lines.filter(([, key, value]) => atob(value) !== key)).toEqual([]);
  },
);

test("an alert goes to the partition that Java's producer picks for its key", async () => {
  const { bus } = await start({ services: [] });
  const keys = Array.from({ length: 40 }, (_, n) => `tenant-${n}`);
  await bus.send(
    "alerts",
    keys.map((key) => ({ key, value: null })),
  );
  await kafka.javaClient("produce", bus.topicName("alerts")).end(keys.map((key) => `lz4 ${key} AA==`).join("\n"));
  const places = (await readTopic(bus, "alerts")).map(({ partition, key }) => `${partition} ${key}`);
  expect([places.length, new Set(places).size]).toEqual([80, 40]);
});

test("a refusal that will not pass is a stop, in the broker's words", async () => {
  const { env } = await newSandbox();
  const topics = (command, more = {}) => runCli(["topics", command], { ...env, ...more });
  const tooLong = { code: 1, stderr: expect.stringContaining("This plan keeps records for a year at most") };
  expect(await topics("create", { FRESHET_RETENTION_DAYS: "400" })).toMatchObject(tooLong);
  expect(await topics("create")).toMatchObject({ code: 0 });
  expect(await topics("update", { FRESHET_RETENTION_DAYS: "400" })).toMatchObject(tooLong);
  expect(await topics("update", { FRESHET_RETENTION_DAYS: "2" })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("items keeps its own segment.ms: This plan does not let you set segment.ms"),
  });

  const running = await startServices(readSettings({ ...env, KAFKA_SESSION_TIMEOUT_SECONDS: "6" }), ["sink"]);
  onTestFinished(running.stop);
  expect(await running.context.bus.admin.configs("items")).toMatchObject({ "retention.ms": "172800000" });
  expect((await running.failed).message).toMatch(/INVALID_SESSION_TIMEOUT.*KAFKA_SESSION_TIMEOUT_SECONDS/);
});
