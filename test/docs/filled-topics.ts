import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "vitest";
import { packageFile } from "../../infra/runtime/package-root.ts";
import { readTopic, startPipeline, until } from "../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../support/records.ts";
import { rss } from "../support/web.ts";

export const example = (path) => packageFile(`docs/examples/${path}`);
export const LONG_TEXT = `${"Silt and reeds. ".repeat(50)}The end.`;
export const FIRST_FEED = rss([{ id: "a", title: "Quiet day" }], { complete: true });

/** A pipeline with records in every topic, and the environment in which an example reads them. */
export async function fillTopics(settings = {}) {
  const pipeline = await startPipeline({ env: settings });
  const { db, bus } = pipeline;
  const env = { ...process.env, ...pipeline.env, SCHEMA_REGISTRY_URL: `${pipeline.httpUrl}/registry`, PYTHONUTF8: "1" };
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
  return { pipeline, env };
}

export async function expectEachChangeOnce(program, args, env) {
  const child = spawn(program, args, { env });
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
