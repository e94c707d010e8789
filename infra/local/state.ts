// How other commands find a running `freshet up`. Every command imports this, so it stays free of packages.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readJson, writePrivateJson } from "./files.ts";
import { isAlive, markOf, type ProcessMark } from "./processes.ts";

export { defaultDataFolder } from "./folders.ts";

export interface Running {
  httpUrl: string;
  apiKey: string;
  /** By variable name: KAFKA_BROKERS, DATABASE_URL, TENANT_SECRETS_MASTER_KEY and so on. */
  settings: Record<string, string>;
}

const runningFile = (dataFolder: string) => join(dataFolder, "running.json");

export function readRunning(dataFolder: string): Running | undefined {
  const saved = readJson<Running & { process: ProcessMark }>(runningFile(dataFolder));
  if (!saved || !isAlive(saved.process)) return undefined;
  return { httpUrl: saved.httpUrl, apiKey: saved.apiKey, settings: saved.settings };
}

export function writeRunning(dataFolder: string, running: Running): void {
  writePrivateJson(runningFile(dataFolder), { ...running, process: markOf(process.pid) });
}

export function clearRunning(dataFolder: string): void {
  rmSync(runningFile(dataFolder), { force: true });
}
