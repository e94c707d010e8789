import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { claimPort, isListening } from "../../../infra/local/ports.ts";
import { postgresAccount } from "../../../infra/local/postgres-account.ts";
import { until } from "../pipeline.ts";
import { findProgram } from "../programs.ts";

/** A PgBouncer in transaction mode. It wipes each connection after every transaction, so that no session state survives. */
export async function startPgBouncer(databaseUrl) {
  const program = findProgram("pgbouncer");
  const url = new URL(databaseUrl);
  const folder = mkdtempSync(join(tmpdir(), "freshet-pgbouncer-"));
  chmodSync(folder, 0o755);
  const port = await claimPort();
  const config = `
    [databases]
    * = host=${url.hostname} port=${url.port}
    [pgbouncer]
    listen_addr = 127.0.0.1
    listen_port = ${port}
    unix_socket_dir =
    auth_type = scram-sha-256
    auth_file = users.txt
    pool_mode = transaction
    default_pool_size = 5
    server_reset_query_always = 1`;
  writeFileSync(join(folder, "pgbouncer.ini"), config.replace(/^ +/gm, ""));
  writeFileSync(join(folder, "users.txt"), `"${url.username}" "${decodeURIComponent(url.password)}"\n`);
  const child = spawn(program, ["pgbouncer.ini"], { ...postgresAccount(), cwd: folder, env: {}, stdio: "ignore" });
  await once(child, "spawn");
  const closed = once(child, "close");
  await until(() => isListening(port));
  Object.assign(url, { hostname: "127.0.0.1", port });
  return {
    url: url.href,
    async stop() {
      child.kill("SIGKILL");
      await closed;
      rmSync(folder, { recursive: true });
    },
  };
}
