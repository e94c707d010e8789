import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openDataFolder } from "../../../infra/local/data-folder.ts";
import { tryLock } from "../../../infra/local/lock.ts";
import { claimPort } from "../../../infra/local/ports.ts";
import { markOf } from "../../../infra/local/processes.ts";
import { endOrphan, LocalServer } from "../../../infra/local/server.ts";
import { readRunning, writeRunning } from "../../../infra/local/state.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();
const running = { httpUrl: "http://127.0.0.1:1", apiKey: "key", settings: { KAFKA_BROKERS: "a:1" } };

test("secrets are private, stay the same, and are not the demo's", async () => {
  const path = newFolder();
  const keys = [];
  for (const demo of [false, true, false]) {
    const folder = await openDataFolder(path, { demo });
    keys.push(folder.secret("masterKey"));
    folder.close();
  }
  expect(keys[2]).toBe(keys[0]);
  expect(keys[1]).not.toBe(keys[0]);
  expect(statSync(join(path, "secrets.json")).mode & 0o777).toBe(0o600);
});

test("a folder is refused while it is held, and free afterwards", async () => {
  const path = newFolder();
  const first = await openDataFolder(path);
  writeRunning(path, running);
  await expect(openDataFolder(path)).rejects.toThrow(`(pid ${process.pid}, ${running.httpUrl})`);
  expect(readRunning(path)).toEqual(running);
  first.close();
  expect(readRunning(path)).toBeUndefined();
  (await openDataFolder(path)).close();
});

test("of many contenders for a lock, one wins", async () => {
  const path = newFolder();
  const results = await Promise.all(Array.from({ length: 8 }, () => tryLock(path)));
  expect(results.filter((result) => "release" in result)).toHaveLength(1);
});

test("a pid that has gone to another process neither holds the lock nor counts as running", async () => {
  const path = newFolder();
  const stale = { pid: process.pid, began: "before the last boot" };
  mkdirSync(join(path, "lock"));
  writeFileSync(join(path, "lock/old.json"), JSON.stringify(stale));
  writeFileSync(join(path, "running.json"), JSON.stringify({ ...running, process: stale }));
  expect(await tryLock(path)).toHaveProperty("release");
  expect(readRunning(path)).toBeUndefined();
});

test("somebody else's files are left alone", async () => {
  const path = newFolder();
  writeFileSync(join(path, "secrets.json"), "mine");
  await expect(openDataFolder(path)).rejects.toThrow("is not a freshet data folder");
  await expect(openDataFolder(join(path, "secrets.json"))).rejects.toThrow("is not a folder");
  expect(readFileSync(join(path, "secrets.json"), "utf8")).toBe("mine");
});

test("a port that is taken moves aside, and the new one is remembered", async () => {
  const usual = await claimPort();
  const squatter = createServer().listen(usual + 1, "127.0.0.1");
  onTestFinished(() => void squatter.close());
  await once(squatter, "listening");
  const path = newFolder();
  const folder = await openDataFolder(path);
  const port = await folder.port("http", usual);
  expect(port).toBeGreaterThan(usual + 1);
  expect(JSON.parse(readFileSync(join(path, "ports.json"), "utf8"))).toEqual({ http: port });
});

test("an orphan is ended from its own folder, but not from a copy of it", async () => {
  const [folder, copy] = [newFolder(), newFolder()];
  const server = new LocalServer({
    name: "sleeper",
    folder,
    spawn: () => spawn("sleep", ["60"]),
    isReady: async () => true,
    stopPlan: [["SIGTERM", 1000]],
  });
  onTestFinished(() => server.stop());
  await server.start();
  writeFileSync(join(copy, "process.json"), readFileSync(join(folder, "process.json")));
  expect(await endOrphan(copy)).toBe(false);
  expect(markOf(server.pid!)).toBeDefined();
  expect(await endOrphan(folder)).toBe(true);
  expect(markOf(server.pid!)).toBeUndefined();
});
