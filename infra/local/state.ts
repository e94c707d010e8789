// How other commands find a running `freshet up`. Every command imports this, so it stays free of packages.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../runtime/settings/index.ts";
import { readJson, writePrivateJson } from "./files.ts";
import { isAlive, markOf, type ProcessMark } from "./processes.ts";

export { defaultDataFolder } from "./folders.ts";

export interface Running {
  httpUrl: string;
  apiKey: string;
  /** By variable name: KAFKA_BROKERS, DATABASE_URL, TENANT_SECRETS_MASTER_KEY and so on. */
  settings: Record<string, string>;
}

const BUILT_IN_REGISTRY = /^http:\/\/[^/]+:\d+\/registry$/;

const runningFile = (dataFolder: string) => join(dataFolder, "running.json");

export function readRunning(dataFolder: string): Running | undefined {
  const saved = readJson<Running & { process: ProcessMark }>(runningFile(dataFolder));
  if (!saved || !isAlive(saved.process)) return undefined;
  return { httpUrl: saved.httpUrl, apiKey: saved.apiKey, settings: saved.settings };
}

/**
 * `up` prints a line that exports its broker's settings for consumers. In a shell where that was pasted, they name no
 * broker of the user's, and the folder is still where to look.
 */
export function withoutPastedLogin(environment: Environment, dataFolder: string): Environment {
  const password = environment.KAFKA_SASL_PASSWORD;
  if (!password) return environment;
  if (password !== readJson<{ kafkaPassword?: string }>(join(dataFolder, "secrets.json"))?.kafkaPassword)
    return environment;
  const isPasted = (name: string) =>
    name.startsWith("KAFKA_") || (name === "SCHEMA_REGISTRY_URL" && BUILT_IN_REGISTRY.test(environment[name] ?? ""));
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !isPasted(name)));
}

export function writeRunning(dataFolder: string, running: Running): void {
  writePrivateJson(runningFile(dataFolder), { ...running, process: markOf(process.pid) });
}

export function clearRunning(dataFolder: string): void {
  rmSync(runningFile(dataFolder), { force: true });
}
