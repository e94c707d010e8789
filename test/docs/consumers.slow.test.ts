import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startKafka } from "../../infra/local/kafka.ts";
import { loginVariables } from "../../infra/local/kafka-login.ts";
import { findJava, findMaven, javaEnvironment } from "../../infra/local/tools.ts";
import { packageFile } from "../../infra/runtime/package-root.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { readTopic } from "../support/pipeline.ts";
import { python } from "../support/python.ts";
import { temporaryFolders } from "../support/temporary-folder.ts";
import { example, expectEachChangeOnce, FIRST_FEED, fillTopics, LONG_TEXT } from "./filled-topics.ts";

const run = promisify(execFile);
const newFolder = temporaryFolders();
const confluentPython = () => python([readFileSync(example("python/requirements.txt"), "utf8").trim()]);

let kafka;
let pipeline;
let env;

beforeAll(async () => {
  kafka = await startKafka({ folder: newFolder(), password: "weir" });
  ({ pipeline, env } = await fillTopics({ KAFKA_BROKERS: kafka.brokers, ...loginVariables("weir") }));
});
afterAll(async () => {
  await pipeline?.stop();
  await kafka?.stop();
});

test("Python's confluent-kafka decodes every topic through the built-in registry", async () => {
  const script = packageFile("test/docs/decode-topics.py");
  const { stdout } = await run(await confluentPython(), [script, ...TOPIC_NAMES.map(pipeline.bus.topicName)], { env });
  const records = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const of = (topic) => records.filter((record) => record.topic === pipeline.bus.topicName(topic));
  const aTime = { time: expect.stringMatching(/\+00:00$/) };

  for (const topic of TOPIC_NAMES) expect(of(topic)).toHaveLength((await readTopic(pipeline.bus, topic)).length);
  expect(of("snapshots")[0].value).toMatchObject({ body: btoa(FIRST_FEED), observed_at: aTime });
  expect(of("items").map(({ value }) => value)).toEqual(JSON.parse(JSON.stringify(await pipeline.values("items"))));
  expect(of("items")[1].headers).toMatchObject({
    "freshet.details": { text: LONG_TEXT },
    "freshet.provenance": { origin: "live" },
  });
  expect(of("changes")[1].value).toMatchObject({ seq: 2, committed_at: aTime, item: { title: "洪水 🌊" } });
  expect(of("sources")[0].value).toMatchObject({ id: 1, tenant: "default", created_at: aTime });
  expect(of("alerts")[0].value).toMatchObject({ matches: [{ name: "Floods", words: ["洪水"] }] });
});

test("the TypeScript example, with a password", () =>
  expectEachChangeOnce(process.execPath, ["--import", "tsx", example("typescript/consume.ts")], env));

test("the Python example", async () =>
  expectEachChangeOnce(await confluentPython(), [example("python/consume.py")], env));

test("the Java example", async () => {
  const java = await findJava();
  const modules = await run(java, ["--list-modules"]);
  expect(modules.stdout, `The example runs from source, which needs a JDK, and ${java} is not one`).toContain(
    "jdk.compiler",
  );
  const folder = newFolder();
  const copy = ["-q", "-f", example("java/pom.xml"), "dependency:copy-dependencies"];
  await run(await findMaven(java), [...copy, `-DoutputDirectory=${folder}`], { env: javaEnvironment(java) });
  await expectEachChangeOnce(
    java,
    ["-XX:TieredStopAtLevel=1", "-cp", join(folder, "*"), example("java/Consume.java")],
    { ...env, ...javaEnvironment(java) },
  );
});

test("the Python producer, with a password", async () => {
  const { body: source } = await pipeline.api("POST", "/api/v1/sources", { type: "external", title: "Gauges" });
  const producing = run(await confluentPython(), [example("produce.py")], { env });
  producing.child.stdin!.end(JSON.stringify({ source_id: source.id, external_id: "gauge", kind: "post" }));
  await producing;
  const stored = async () => (await pipeline.api("GET", `/api/v1/items?source_id=${source.id}`)).body.data;
  await expect.poll(stored).toMatchObject([{ external_id: "gauge" }]);
});
