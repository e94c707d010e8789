import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ensureLocalDatabase } from "../../db/server.ts";
import { Misconfigured } from "../runtime/errors.ts";
import { hasErrorCode } from "./errors.ts";
import { readIfPresent, renameDurably } from "./files.ts";
import { claimPort, LOOPBACK } from "./ports.ts";
import { type Account, handOver, postgresAccount, spawnPostgres } from "./postgres-account.ts";
import { markOf } from "./processes.ts";
import { outputOf } from "./run.ts";
import { endOrphan, LocalServer } from "./server.ts";
import { findPostgres } from "./tools.ts";

const USER = "freshet";
const DATABASE = "freshet";

/** For a pipeline that mostly writes, on a machine that has other work. Nothing here trades away durability. */
const POSTGRES_TUNING: Readonly<Record<string, string | number>> = {
  fsync: "on",
  synchronous_commit: "on",
  shared_buffers: "256MB",
  work_mem: "16MB",
  maintenance_work_mem: "128MB",
  // Fewer checkpoints mean fewer whole pages in the log; 1 GB still replays in seconds after a crash.
  max_wal_size: "1GB",
  checkpoint_timeout: "15min",
  wal_buffers: "4MB",
  random_page_cost: 1.1,
  // Compiling a batch statement takes longer than running it.
  jit: "off",
};

export interface PostgresOptions {
  /** Holds the data and logs. Made if missing. */
  folder: string;
  /** Picked if not given. */
  port?: number;
  /** The superuser's. Random if not given, which suits only a folder that is new. */
  password?: string;
  /** Server settings, which win over freshet's. */
  settings?: Record<string, string | number>;
}

export type LocalPostgres = LocalServer & { url: string };

/** A server that is not started yet. */
export async function preparePostgres(options: PostgresOptions): Promise<LocalPostgres> {
  const folder = resolve(options.folder);
  const data = join(folder, "data");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await endOrphan(folder);
  const account = postgresAccount(data);
  const programs = await findPostgres(account, readIfPresent(join(data, "PG_VERSION"))?.trim());
  const password = options.password ?? randomBytes(18).toString("hex");
  if (!existsSync(data)) await initialise(folder, programs, account, password);

  const port = options.port ?? (await claimPort());
  const address = `postgres://${USER}:${encodeURIComponent(password)}@${LOOPBACK}:${port}`;
  const settings = {
    ...POSTGRES_TUNING,
    listen_addresses: LOOPBACK,
    port,
    unix_socket_directories: "",
    log_checkpoints: "off",
    ...options.settings,
  };
  const server = new LocalServer({
    name: "PostgreSQL",
    folder,
    spawn(output) {
      removeStaleLock(data);
      const flags = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
      const args = (reach: (path: string) => string) => ["-D", reach(data), ...flags];
      return spawnPostgres({ program: join(programs, "postgres"), account, args, output });
    },
    isReady: () => ensureDatabase(address),
    // SIGINT ends with a checkpoint. SIGQUIT skips it, and the next start replays the log instead.
    stopPlan: [
      ["SIGINT", 1000],
      ["SIGQUIT", 400],
    ],
  });
  return Object.assign(server, { url: `${address}/${DATABASE}` });
}

export async function startPostgres(options: PostgresOptions): Promise<LocalPostgres> {
  const postgres = await preparePostgres(options);
  await postgres.start();
  return postgres;
}

// Made aside, so that an interrupted first start leaves nothing half made.
async function initialise(folder: string, programs: string, account: Account | undefined, password: string) {
  const draft = join(folder, "draft");
  const passwordFile = join(folder, "draft-password");
  for (const path of [draft, passwordFile]) rmSync(path, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  writeFileSync(passwordFile, password, { mode: 0o600 });
  for (const path of [draft, passwordFile]) handOver(path, account);
  const args = (reach: (path: string) => string) => [
    `--pgdata=${reach(draft)}`,
    `--pwfile=${reach(passwordFile)}`,
    `--username=${USER}`,
    "--auth=scram-sha-256",
    "--encoding=UTF8",
    // Byte order is fastest and survives upgrades of the C library; letters and case still follow Unicode.
    "--locale=C",
    `--lc-ctype=${process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8"}`,
  ];
  try {
    await outputOf(spawnPostgres({ program: join(programs, "initdb"), account, args, output: "pipe" }));
  } finally {
    rmSync(passwordFile);
  }
  renameDurably(draft, join(folder, "data"));
}

// PostgreSQL takes a killed server that nobody has reaped for a live one.
function removeStaleLock(data: string): void {
  const lock = join(data, "postmaster.pid");
  const pid = Number.parseInt(readIfPresent(lock) ?? "", 10);
  if (!markOf(pid)) rmSync(lock, { force: true });
}

/** False while the server is not taking connections yet. */
async function ensureDatabase(address: string): Promise<boolean> {
  try {
    await ensureLocalDatabase(address, DATABASE);
    return true;
  } catch (cause) {
    if (!hasErrorCode(cause, "28P01")) return false;
    throw new Misconfigured("The local PostgreSQL refused the password in the data folder's secrets.json.", { cause });
  }
}
