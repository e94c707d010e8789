import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findJava, findMaven, javaEnvironment } from "../../infra/local/tools.ts";
import { packageFile } from "../../infra/runtime/package-root.ts";
import { createDecoder } from "../../schemas/decoder.ts";
import { TOPIC_NAMES } from "../../schemas/topics.ts";
import { readTopic, startPipeline, until } from "../support/pipeline.ts";
import { python } from "../support/python.ts";
import { insertSource, sendSnapshot } from "../support/records.ts";
import { temporaryFolders } from "../support/temporary-folder.ts";
import { rss } from "../support/web.ts";

const run = promisify(execFile);
const newFolder = temporaryFolders();
const example = (path) => packageFile(`docs/examples/${path}`);
const confluentPython = () => python([readFileSync(example("python/requirements.txt"), "utf8").trim()]);
const LONG_TEXT = `${"Silt and reeds. ".repeat(50)}The end.`;
const FIRST_FEED = rss([{ id: "a", title: "Quiet day" }], { complete: true });

let pipeline;
let env;

beforeAll(async () => {
  pipeline = await startPipeline();
  const { db, bus } = pipeline;
  env = { ...process.env, ...pipeline.env, SCHEMA_REGISTRY_URL: `${pipeline.httpUrl}/registry`, PYTHONUTF8: "1" };
  await pipeline.api("POST", "/api/v1/rules", { name: "Floods", query: "洪水" });
  const source = await insertSource(db);
  await sendSnapshot(bus, source, FIRST_FEED);
  await until(async () => (await readTopic(bus, "changes")).length === 1);
  await sendSnapshot(bus, source, rss([{ id: "b", title: "洪水 🌊", description: LONG_TEXT }], { complete: true }));
  await until(async () => (await readTopic(bus, "changes")).length === 3 && (await readTopic(bus, "alerts")).length);
  // A late repeat of the first event, and then the tombstone that an erasure leaves.
  const [{ key, value }] = await readTopic(bus, "changes");
  await bus.send("changes", [
    { key, value },
    { key: "1:b", value: null },
  ]);
  // freshet answers the late repeat by publishing that item's newest event again.
  await until(async () => (await readTopic(bus, "changes")).length === 6);
});
afterAll(() => pipeline.stop());

async function expectEachChangeOnce(program, args, moreEnv = {}) {
  const child = spawn(program, args, { env: { ...env, ...moreEnv } });
  const closed = once(child, "close");
  const output = { stdout: "", stderr: "" };
  for (const name in output) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  try {
    await until(() => output.stdout.includes("erased") || child.exitCode !== null, { timeoutMs: 80_000 });
  } finally {
    child.kill("SIGKILL");
    await closed;
  }
  const lines = output.stdout.split("\n").filter((line) => /^\w+ 1:/.test(line));
  expect(lines, output.stderr).toEqual([
    "created 1:a Quiet day",
    "created 1:b 洪水 🌊",
    "withdrawn 1:a -",
    "erased 1:b",
  ]);
}

test("Python's confluent-kafka decodes every topic through the built-in registry", { timeout: 240_000 }, async () => {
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

test("the package's decoder works with the registry and without it", async () => {
  const [, { value, headers }, withdrawal] = await readTopic(pipeline.bus, "items");
  for (const decoder of [createDecoder(), createDecoder({ registryUrl: env.SCHEMA_REGISTRY_URL })]) {
    expect(await decoder.decode("items", new Uint8Array(value))).toMatchObject({ title: "洪水 🌊" });
    expect(await decoder.details(headers)).toMatchObject({ text: LONG_TEXT });
    expect(await decoder.decode("items", withdrawal.value)).toBeNull();
    await expect(decoder.decode("items", Buffer.from("{}"))).rejects.toThrow("wire format");
  }
});

test("the TypeScript example", () =>
  expectEachChangeOnce(process.execPath, ["--import", "tsx", example("typescript/consume.ts")]));

test("the Python example", async () => expectEachChangeOnce(await confluentPython(), [example("python/consume.py")]));

test("the Java example", { timeout: 240_000 }, async () => {
  const java = await findJava();
  const folder = newFolder();
  const copy = ["-q", "-f", example("java/pom.xml"), "dependency:copy-dependencies"];
  await run(await findMaven(java), [...copy, `-DoutputDirectory=${folder}`], { env: javaEnvironment(java) });
  await expectEachChangeOnce(
    java,
    ["-XX:TieredStopAtLevel=1", "-cp", join(folder, "*"), example("java/Consume.java")],
    javaEnvironment(java),
  );
});
