import { Pool } from "undici";
import { openDatabase } from "../../../db/database.ts";
import { claimPort } from "../../../infra/local/ports.ts";
import { spawnCli } from "../../support/cli.ts";
import { until } from "../../support/pipeline.ts";
import { createSandbox } from "../../support/sandbox.ts";

/** Services in a process of their own, and a client that adds little to a request's time. */
export async function startServed(services) {
  const port = await claimPort();
  const sandbox = await createSandbox({ env: { FRESHET_PORT: String(port), FRESHET_PARTITIONS: "" } });
  const profile = process.env.BENCH_PROFILE_DIR;
  const running = spawnCli(["serve", ...services], sandbox.env, {
    nodeOptions: profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [],
  });
  running.child.stderr.pipe(process.stderr);
  const pool = new Pool(`http://127.0.0.1:${port}`);
  const db = openDatabase(sandbox.env.DATABASE_URL);

  async function request(path, { headers = {}, body = undefined as any } = {}) {
    const response = await pool.request({
      path,
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${sandbox.key}`, "content-type": "application/json", ...headers },
      body,
    });
    const bytes = Buffer.from(await response.body.arrayBuffer());
    if (response.statusCode >= 400) throw new Error(`${path}: ${bytes}`);
    return { status: response.statusCode, headers: response.headers, bytes };
  }
  await until(() => request("/readyz").catch(() => undefined));

  async function stop() {
    await Promise.all([pool.close(), db.close(), running.kill("SIGTERM")]);
    await sandbox.remove();
  }
  return { pid: running.child.pid, db, request, stop };
}
