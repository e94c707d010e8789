import { pause } from "../../../infra/runtime/patience.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { STAGES } from "../../../schemas/stages.ts";
import { openContext } from "../../../services/cli/wiring/context.ts";
import { spawnCli } from "../../support/cli.ts";
import { until } from "../../support/pipeline.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { measure } from "../process-usage.ts";
import { sharesOfTime } from "./locks.ts";
import { startSlowLink } from "./slow-link.ts";

/** A stage, and a backlog for it. */
export interface Workload {
  stage: "sink" | "matcher";
  roundTripMs: number;
  /** A table that each batch must use. It is locked while the backlog is sent, so that no copy starts early. */
  gate: string;
  /** The locks that all copies share, each as SQL that is true while it is held. */
  locks: Record<string, string>;
  /** Runs before any copy does. Each partition must get the same amount of work, in proportion to the copies. */
  prepare(context, options: { partitions: number; copies: number; feeds?: string; scale: number }): Promise<Backlog>;
}

export interface Backlog {
  /** One for each partition, which the copies hold at the gate. */
  openers: any[];
  records: any[];
  /** How many units of work there are in both, and how many are done. */
  total: number;
  done(): Promise<number>;
  /** Throws unless the result is right. The copies are still running, over a link that is quick again. */
  check(): Promise<void>;
}

/** Long enough for every member to hear of the last one's joining. */
const REBALANCE_MS = 5000;

const wait = (check) => until(check, { timeoutMs: 600_000, everyMs: 50 });

/** Times some copies of a stage, each a process, as they work off a backlog over a slow link to the database. */
export async function race(workload: Workload, copies: number, { feeds, scale, servers }) {
  const { stage, gate } = workload;
  const sandbox = await createSandbox({ env: { FRESHET_PARTITIONS: "" } });
  const context = await openContext(readSettings(sandbox.env));
  const partitions = context.settings.FRESHET_PARTITIONS;
  const { db, bus } = context;
  const link = await startSlowLink(sandbox.env.DATABASE_URL);
  const running: ReturnType<typeof spawnCli>[] = [];
  try {
    const backlog = await workload.prepare(context, { partitions, copies, feeds, scale });
    while (running.length < copies)
      running.push(spawnCli(["serve", stage], { ...sandbox.env, DATABASE_URL: link.url }));
    for (const { child } of running) child.stderr.pipe(process.stderr);
    await wait(async () => (await bus.admin.members(stage)) === copies);
    await pause(REBALANCE_MS);

    await db.session(async (connection) => {
      await connection.query(`BEGIN; LOCK TABLE ${gate}`);
      await bus.send(STAGES[stage].topic, backlog.openers);
      await pause(1000);
      for (let first = 0; first < backlog.records.length; first += 2000) {
        await bus.send(STAGES[stage].topic, backlog.records.slice(first, first + 2000));
      }
      link.roundTripMs = workload.roundTripMs;
    });
    const units = backlog.total - (await wait(backlog.done));
    const pids = { ...running.map(({ child }) => child.pid), ...servers.pids };
    let shares: Record<string, number> = {};
    const { seconds, usage } = await measure(pids, async () => {
      shares = await sharesOfTime(db, workload.locks, () => wait(async () => (await backlog.done()) >= backlog.total));
    });
    link.roundTripMs = 0;
    await backlog.check();
    return { units, seconds, shares, cores: usage.reduce((sum, { cpu }) => sum + cpu, 0) / seconds };
  } finally {
    await Promise.all([...running.map(({ kill }) => kill()), context.close()]);
    link.stop();
    await sandbox.remove();
  }
}
