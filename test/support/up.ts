import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { readRunning } from "../../infra/local/state.ts";
import { createApiClient } from "../../services/cli/api-client.ts";
import { spawnCli } from "./cli.ts";

/** The whole environment, since that is where Java, Maven and the cache are named; but none of the user's settings. */
export function machineEnv() {
  const isSetting = (name) => /^(FRESHET|KAFKA|DATABASE|SCHEMA|BOOTSTRAP|TENANT|SMTP)_/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting(name)));
}

/** `freshet up` as a process, once it is ready. It is stopped when the test ends. */
export async function startUp(folder, args: string[] = [], env = {}) {
  const up = spawnCli(["up", "--data", folder, ...args], { ...machineEnv(), ...env });
  onTestFinished(async () => void (await up.kill("SIGTERM")));
  const hasEnded = () => up.child.exitCode !== null;
  await expect.poll(() => hasEnded() || up.output.stdout.includes("is running"), { timeout: 240_000 }).toBe(true);
  if (hasEnded()) throw new Error(`freshet up ended: ${(await up.exited).stderr}`);
  const running = readRunning(folder)!;
  const ready = () => expect.poll(async () => (await fetch(`${running.httpUrl}/readyz`)).status).toBe(200);
  await ready();
  return { ...up, ...running, ready, api: createApiClient({ url: running.httpUrl, key: running.apiKey }) };
}

/** The process marks of the Kafka and PostgreSQL under a folder. */
export function serversIn(folder) {
  return ["kafka", "postgres"].map((name) => JSON.parse(readFileSync(join(folder, name, "process.json"), "utf8")));
}
