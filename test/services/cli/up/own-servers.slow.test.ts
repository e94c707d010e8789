import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { endProcess, isAlive } from "../../../../infra/local/processes.ts";
import { readRunning } from "../../../../infra/local/state.ts";
import { runCli } from "../../../support/cli.ts";
import { consumerGroupsTool } from "../../../support/kafka-tools.ts";
import { temporaryFolders } from "../../../support/temporary-folder.ts";
import { machineEnv, serversIn, startUp } from "../../../support/up.ts";
import { rss, startFeedServer } from "../../../support/web.ts";

const newFolder = temporaryFolders();

/** kafkajs keeps its first login in the object that it is given, hence the copy. */
async function listTopics(broker, sasl?) {
  const admin = new kafkajs.Kafka({
    brokers: [broker],
    sasl: sasl && { ...sasl },
    logLevel: 0,
    retry: { retries: 0 },
  }).admin();
  return admin
    .connect()
    .then(() => admin.listTopics())
    .finally(() => admin.disconnect());
}

async function expectPasswordOnKafka(folder) {
  const { kafka_brokers, kafka_sasl } = JSON.parse((await runCli(["status", "--json", "--data", folder])).stdout);
  expect(await listTopics(kafka_brokers, kafka_sasl)).toContain("freshet.items");
  await expect(listTopics(kafka_brokers)).rejects.toThrow();
  const controller = `127.0.0.1:${JSON.parse(readFileSync(join(folder, "ports.json"), "utf8")).kafkaController}`;
  for (const address of [kafka_brokers, controller]) {
    await expect(listTopics(address, { ...kafka_sasl, password: "wrong" })).rejects.toThrow(
      "Invalid username or password",
    );
  }
  const asTools = ["--command-config", join(folder, "kafka/client.properties"), "--list"];
  expect(await consumerGroupsTool(kafka_brokers, asTools)).toContain("freshet.sink");
}

/** The settings of a shell in which the banner's `export` line was pasted. */
function pasteExports(banner) {
  const printed = execFileSync("/bin/sh", ["-c", `${/^ +export .*/m.exec(banner)![0]}; env`], { env: {} });
  return Object.fromEntries(
    String(printed)
      .trim()
      .split("\n")
      .map((line) => line.split("=")),
  );
}

test("up runs its own servers, and comes back from their death and from its own", async () => {
  const folder = newFolder();
  const feeds = await startFeedServer();
  onTestFinished(feeds.stop);
  const url = feeds.set("/feed.xml", rss([]));
  async function publishAndSee(up, id) {
    feeds.set("/feed.xml", rss([{ id }]));
    await up.api.post("/sources/refresh");
    await expect.poll(async () => (await up.api.list("/items")).map((item) => item.external_id)).toContain(id);
  }

  const first = await startUp(folder, [url]);
  await expect.poll(() => first.output.stdout).toContain(`Following ${url}`);
  await publishAndSee(first, "first");
  const { KAFKA_BROKERS, DATABASE_URL } = first.settings;
  for (const fact of [
    `${first.httpUrl}/#key=${first.apiKey}`,
    `${first.httpUrl}/registry`,
    KAFKA_BROKERS,
    DATABASE_URL,
  ]) {
    expect(first.output.stdout).toContain(fact);
  }
  for (const file of ["secrets.json", "running.json", "kafka/server.properties", "kafka/client.properties"]) {
    expect(statSync(join(folder, file)).mode & 0o777).toBe(0o600);
  }
  await expectPasswordOnKafka(folder);
  const exported = pasteExports(first.output.stdout);
  const read = await runCli(["tail", "items", "--no-follow"], { ...machineEnv(), ...exported });
  expect(read.stdout, read.stderr).toContain("Item first");

  const pasted = spawn("sh", ["-c", `exec ${/items:\n(.*)/.exec(first.output.stdout)![1]}`], { cwd: "/" });
  onTestFinished(() => void pasted.kill());
  let printed = "";
  pasted.stdout.on("data", (text) => (printed += text));
  await expect.poll(() => printed).toContain("Item first");
  pasted.kill();

  const second = await runCli(["up", "--data", folder]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });
  expect(serversIn(folder).map(isAlive)).toEqual([true, true]);

  await Promise.all(serversIn(folder).map((server) => endProcess(server, [])));
  await expect.poll(() => first.output.stderr, { timeout: 90_000 }).toContain("Kafka is running again");
  await first.ready();
  await publishAndSee(first, "after the servers died");

  const orphans = serversIn(folder);
  onTestFinished(async () => void (await Promise.all(orphans.map((server) => endProcess(server, [])))));
  await first.kill("SIGKILL");
  expect(readRunning(folder)).toBeUndefined();
  const third = await startUp(folder, [url], exported);
  expect(orphans.map(isAlive)).toEqual([false, false]);
  expect(third.apiKey).toBe(first.apiKey);
  expect(third.settings.TENANT_SECRETS_MASTER_KEY).toBe(first.settings.TENANT_SECRETS_MASTER_KEY);
  await publishAndSee(third, "after kill -9");
  expect(await third.api.list("/items")).toHaveLength(3);
  expect(await third.api.list("/sources")).toHaveLength(1);

  const servers = serversIn(folder);
  expect((await third.kill("SIGINT")).code).toBe(0);
  expect(servers.map(isAlive)).toEqual([false, false]);
  expect(existsSync(join(folder, "running.json"))).toBe(false);
}, 480_000);
