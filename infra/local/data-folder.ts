import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Misconfigured } from "../runtime/errors.ts";
import { hasErrorCode } from "./errors.ts";
import { readJson, writePrivateJson } from "./files.ts";
import { tryLock } from "./lock.ts";
import { claimPort } from "./ports.ts";
import { endOrphan } from "./server.ts";
import { clearRunning, readRunning } from "./state.ts";

const MARKER = ".freshet";
const DEMO = "demo";
const SERVERS = ["kafka", "postgres"] as const;
const OUR_NAMES = [...SERVERS, DEMO, "lock", "secrets.json", "ports.json", "running.json"];

export type SecretName = "databasePassword" | "kafkaPassword" | "apiKey" | "masterKey";

/** The folder of one `freshet up`, held until `close`. The demo keeps everything of its own in a subfolder. */
export interface DataFolder {
  path: string;
  isDemo: boolean;
  /** How many servers of an earlier run were still there, and were stopped. */
  orphansEnded: number;
  serverFolder(server: (typeof SERVERS)[number]): string;
  /** Made when first asked for, and the same ever after. */
  secret(name: SecretName): string;
  savedSecret(name: SecretName): string | undefined;
  saveSecret(name: SecretName, value: string): string;
  /** The port that this name had last time, or at first the usual one. If that is taken, the next free one. */
  port(name: string, usual: number): Promise<number>;
  close(): void;
}

export async function openDataFolder(given: string, { demo = false } = {}): Promise<DataFolder> {
  const path = resolve(given);
  const lock = await adopt(path);
  const own = demo ? join(path, DEMO) : path;
  mkdirSync(own, { recursive: true, mode: 0o700 });
  const secrets = join(own, "secrets.json");
  const serverFolders = [path, join(path, DEMO)].flatMap((parent) => SERVERS.map((server) => join(parent, server)));
  const ended = await Promise.all(serverFolders.map(endOrphan));

  return {
    path,
    isDemo: demo,
    orphansEnded: ended.filter(Boolean).length,
    serverFolder: (server) => join(own, server),
    secret: (name) => recall<string>(secrets, name) ?? remember(secrets, name, randomBytes(24).toString("hex")),
    savedSecret: (name) => recall(secrets, name),
    saveSecret: (name, value) => remember(secrets, name, value),
    async port(name, usual) {
      const file = join(own, "ports.json");
      const last = recall<number>(file, name);
      const port = await claimPort(last ?? usual);
      return port === last ? port : remember(file, name, port);
    },
    close() {
      clearRunning(path);
      lock.release();
    },
  };
}

function recall<T>(file: string, name: string): T | undefined {
  return readJson<Record<string, T>>(file)?.[name];
}

function remember<T>(file: string, name: string, value: T): T {
  writePrivateJson(file, { ...readJson<object>(file), [name]: value });
  return value;
}

async function adopt(path: string): Promise<{ release(): void }> {
  const elsewhere = "Choose another folder with --data DIR.";
  const clash = OUR_NAMES.find((name) => existsSync(join(path, name)));
  if (clash && !existsSync(join(path, MARKER))) {
    throw new Misconfigured(`${path} is not a freshet data folder, and already has a "${clash}" in it. ${elsewhere}`);
  }
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    writeFileSync(join(path, MARKER), "This is a freshet data folder.\n", { mode: 0o600, flush: true });
    const lock = await tryLock(path);
    if ("release" in lock) return lock;
    const at = readRunning(path)?.httpUrl;
    throw new Misconfigured(
      `freshet is already running on ${path} (pid ${lock.heldBy}${at ? `, ${at}` : ""}). ` +
        "Stop it first, or give this one its own folder with --data DIR.",
    );
  } catch (cause) {
    const unusable = hasErrorCode(cause, "EEXIST", "ENOTDIR")
      ? "is not a folder"
      : hasErrorCode(cause, "EACCES", "EPERM", "EROFS") && "cannot be written by this user";
    throw unusable ? new Misconfigured(`${path} ${unusable}. ${elsewhere}`, { cause }) : cause;
  }
}
