// PostgreSQL refuses to run as root, so root runs it under another account.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { chownSync, closeSync, existsSync, openSync, statSync } from "node:fs";
import { Misconfigured } from "../runtime/errors.ts";

export interface Account {
  uid: number;
  gid: number;
}

/** Undefined for an ordinary user, who runs the server as themselves. Existing data stays with its owner. */
export function postgresAccount(dataFolder?: string): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const owner = dataFolder && existsSync(dataFolder) ? statSync(dataFolder) : undefined;
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };
  for (const name of ["postgres", "nobody"]) {
    const id = (flag: string) => Number.parseInt(spawnSync("id", [flag, name], { encoding: "utf8" }).stdout, 10);
    const uid = id("-u");
    if (uid > 0) return { uid, gid: id("-g") };
  }
  throw new Misconfigured(
    'PostgreSQL cannot run as root, and there is no "postgres" or "nobody" account to run it as.',
  );
}

export function handOver(path: string, account: Account | undefined): void {
  if (account) chownSync(path, account.uid, account.gid);
}

interface PostgresCommand {
  program: string;
  account: Account | undefined;
  /** The arguments, in which `reach` gives the name by which the program can open one of its own files or folders. */
  args(reach: (path: string) => string): string[];
  output: number | "pipe";
}

/**
 * The account may be unable to walk to its files, as under /root. On Linux it inherits them already open and names
 * them through /proc, so that no folder of the user's has to be opened up.
 */
export function spawnPostgres({ program, account, args, output }: PostgresCommand): ChildProcess {
  const inherited: number[] = [];
  const reach = (path: string) => {
    if (!account || process.platform !== "linux") return path;
    inherited.push(openSync(path, "r"));
    return `/proc/self/fd/${2 + inherited.length}`;
  };
  try {
    const argv = args(reach);
    // The user's PG* variables describe some other server, and freshet's own settings hold secrets.
    const env = { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, LC_ALL: "C", TZ: "UTC" };
    const stdio = ["ignore" as const, output, output, ...inherited];
    return spawn(program, argv, { ...account, cwd: "/", env, detached: true, stdio });
  } finally {
    for (const descriptor of inherited) closeSync(descriptor);
  }
}
