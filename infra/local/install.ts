import { spawn } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Misconfigured } from "../runtime/errors.ts";
import { confirm } from "./confirm.ts";
import { downloadFailure } from "./download-failure.ts";
import { pathsIn } from "./files.ts";
import { cacheFolder } from "./folders.ts";
import { tryLock } from "./lock.ts";
import { withProgress } from "./progress.ts";
import { outputOf, run } from "./run.ts";

const INSTALL_ARGS = {
  brew: ["install"],
  "apt-get": ["install", "-y"],
  dnf: ["install", "-y"],
  pacman: ["-S", "--noconfirm"],
  apk: ["add"],
};
type PackageManager = keyof typeof INSTALL_ARGS;

export interface Requirement {
  label: string;
  conda: [name: string, version: string, ...flags: string[]];
  system: Record<PackageManager, string[]>;
  /** The program will run under an account that cannot enter this user's home. */
  forAnotherAccount?: boolean;
}

const ROOT_CACHE = "/var/cache/freshet";
// A conda prefix cannot be built aside and renamed, so this file marks one as whole.
const COMPLETE = ".freshet-complete";

export function condaPrefixes(): string[] {
  const caches = process.getuid?.() === 0 ? [cacheFolder(), ROOT_CACHE] : [cacheFolder()];
  return caches.flatMap((cache) => pathsIn(join(cache, "conda"))).filter((path) => existsSync(join(path, COMPLETE)));
}

let previous: Promise<unknown> = Promise.resolve();

/** One at a time, since each may ask a question and each draws on the terminal. */
export function install(requirement: Requirement): Promise<void> {
  const current = previous.then(() => {
    const conda = [process.env.MAMBA_EXE, ...["micromamba", "mamba", "conda"].map(onPath), process.env.CONDA_EXE];
    const client = conda.find((path) => path && existsSync(path));
    return client ? installWithConda(client, requirement) : installWithSystem(requirement);
  });
  previous = current.catch(() => {});
  return current;
}

function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** An installer prints hundreds of lines, which matter only if it fails. */
async function runQuietly(label: string, [program = "", ...args]: string[]): Promise<void> {
  const output: string[] = [];
  const installer = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  await outputOf(installer, (line) => output.push(line)).catch((error) => {
    throw downloadFailure(label, error, output);
  });
}

async function installWithConda(client: string, { label, conda, forAnotherAccount }: Requirement): Promise<void> {
  const folder = join(forAnotherAccount ? ROOT_CACHE : cacheFolder(), "conda");
  const [name, version, ...flags] = conda;
  const prefix = join(folder, `${name}-${version}`);
  mkdirSync(folder, { recursive: true });
  let lock = await tryLock(folder);
  while ("heldBy" in lock) lock = await sleep(1000).then(() => tryLock(folder));
  try {
    if (existsSync(join(prefix, COMPLETE))) return;
    rmSync(prefix, { recursive: true, force: true });
    const channel = ["--override-channels", "--channel", "conda-forge"];
    const command = [client, "create", "--yes", "--prefix", prefix, ...channel, ...flags, `${name}=${version}`];
    const doing = `Installing ${name} ${version} from conda-forge into the cache (once)`;
    await withProgress(doing, () => runQuietly(label, command));
    writeFileSync(join(prefix, COMPLETE), "");
  } finally {
    lock.release();
  }
}

async function installWithSystem({ label, system }: Requirement): Promise<void> {
  const isRoot = process.getuid?.() === 0;
  const managers = Object.keys(INSTALL_ARGS) as PackageManager[];
  const manager = managers.find((name) => onPath(name) && !(name === "brew" && isRoot));
  const missing = `freshet needs ${label}, and found none.`;
  if (!manager) throw new Misconfigured(`${missing} Install it, or set KAFKA_BROKERS and DATABASE_URL.`);

  const sudo = isRoot || manager === "brew" ? [] : ["sudo"];
  const commands = [
    ...(manager === "apt-get" ? [[...sudo, manager, "update"]] : []),
    [...sudo, manager, ...INSTALL_ARGS[manager], ...system[manager]],
  ];
  const shown = commands.map((command) => command.join(" ")).join(" && ");
  if (!(await confirm(`${missing} Run "${shown}"?`))) {
    throw new Misconfigured(`${missing} Install it and start again:\n  ${shown}`);
  }
  // The progress line would overwrite the question for a password.
  if (sudo.length > 0) await run("sudo", ["true"], { stdio: ["inherit", 2, 2] });
  await withProgress(`Installing ${label} with ${manager}`, async () => {
    for (const command of commands) await runQuietly(label, command);
  });
}
