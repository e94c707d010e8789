import { spawn } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { endProcess, isAlive } from "../../../../infra/local/processes.ts";
import { readRunning } from "../../../../infra/local/state.ts";
import { runCli } from "../../../support/cli.ts";
import { temporaryFolders } from "../../../support/temporary-folder.ts";
import { serversIn, startUp } from "../../../support/up.ts";
import { rss, startFeedServer } from "../../../support/web.ts";

const newFolder = temporaryFolders();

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
  for (const file of ["secrets.json", "running.json"]) expect(statSync(join(folder, file)).mode & 0o777).toBe(0o600);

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
  const third = await startUp(folder, [url]);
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
