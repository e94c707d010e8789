import assert from "node:assert/strict";
import { pause } from "../../../infra/runtime/patience.ts";
import { backupsOf } from "../../support/backups.ts";
import { until } from "../../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../../support/records.ts";
import { rss } from "../../support/web.ts";
import { measure } from "../process-usage.ts";
import { startFreshet } from "../throughput/freshet.ts";
import { timeRound } from "../throughput/time-round.ts";
import { startWeb } from "../throughput/web.ts";
import { runMeasured } from "../timed-cli.ts";

export const about = "replay and rebuild of 2,000 sources, beside their first fetch";

/** Each gives some sources a kind that their items do not have. */
const REPLAYS = [
  { work: "replay, nothing to mend", mends: "false", kind: "stream" },
  { work: "replay, a tenth to mend", mends: "id % 10 = 0", kind: "stream" },
  { work: "replay, all to mend", mends: "true", kind: "video" },
];

/** Sends a live item each second while the work lasts, and gives the longest that one took to be stored. */
async function slowestLiveItem({ db, bus }, work) {
  const source = await insertSource(db, { tenant: "live" });
  let [slowest, isOver] = [0, false];
  const over = work().finally(() => {
    isOver = true;
  });
  for (let id = 0; !isOver; id++) {
    const sent = performance.now();
    await sendSnapshot(bus, source, rss([{ id }]));
    await until(
      async () => (await db.query("SELECT FROM items WHERE (source_id, external_id) = ($1, $2)", [source, id])).length,
    );
    slowest = Math.max(slowest, performance.now() - sent);
    await Promise.race([over, pause(1000)]);
  }
  await over;
  return `${Math.round(slowest)} ms`;
}

/** Runs a replay until its changes have been matched. */
async function replay(freshet) {
  const { api } = freshet.inside;
  const { id } = (await api("POST", "/api/v1/replays", { apply: true })).body;
  const isFinished = async () => {
    const { body } = await api("GET", `/api/v1/replays/${id}`);
    return body.finished_at && body;
  };
  const { state, error } = await until(isFinished, { timeoutMs: 1_800_000, everyMs: 100 });
  assert.equal(state, "done", error);
  await freshet.matched();
}

async function timeAll(freshet, serverPids) {
  const { db, sandbox, running, nodeOptions } = freshet.inside;
  const pids = { itself: freshet.pid, ...serverPids };
  const count = async (rows) => (await db.query(`SELECT count(*) FROM ${rows}`))[0].count;
  async function time(sweep) {
    let seconds = 0;
    const { usage } = await measure(pids, async () => {
      ({ seconds } = await timeRound({ ...freshet, sweep }, pids));
    });
    return { seconds, usage };
  }

  const timings: any[] = [{ work: "first fetch", ...(await time(freshet.sweep)) }];
  const items = await freshet.items();
  await db.query("UPDATE sources SET state = 'paused'");
  for (const { work, mends, kind } of REPLAYS) {
    await db.query(`UPDATE sources SET kind = $1 WHERE tenant_id = 'default' AND ${mends}`, [kind]);
    const wrong = "items i JOIN sources s ON s.id = i.source_id WHERE i.kind <> s.kind AND s.tenant_id = 'default'";
    const due = await count(wrong);
    let live: string | undefined;
    const timing = await time(async () => {
      live = await slowestLiveItem(freshet.inside, () => replay(freshet));
    });
    const mended = due - (await count(wrong));
    const [{ counts }] = await db.query("SELECT counts FROM replays ORDER BY id DESC LIMIT 1");
    assert.deepEqual([counts.changed, counts.changed + counts.ambiguous], [mended, due], work);
    timings.push({ work, live, mended, ...timing });
  }

  await running.kill("SIGTERM");
  await backupsOf(sandbox).drop();
  for (const args of [["rebuild"], ["rebuild", "--check"], ["reindex"]]) {
    let itself: object | undefined;
    const { seconds, usage } = await measure(serverPids, async () => {
      itself = await runMeasured(args, sandbox.env, nodeOptions);
    });
    timings.push({ work: args.join(" "), seconds, usage: [{ name: "itself", ...itself }, ...usage] });
  }
  return { items, timings };
}

export async function run({ feeds, scale, servers }) {
  const web = await startWeb(Math.round(2000 * scale), feeds);
  await web.publish(0);
  const freshet = await startFreshet(web.urls);
  const { items, timings } = await timeAll(freshet, servers.pids).finally(() => freshet.stop().finally(web.stop));
  return timings.map(({ work, mended, seconds, live, usage }) => ({
    work,
    items,
    mended,
    seconds: seconds.toFixed(2),
    rate: `${Math.round(items / seconds)} items/s`,
    "x first fetch": (timings[0].seconds / seconds).toFixed(2),
    "slowest live item": live,
    ...Object.fromEntries(
      usage.map(({ name, cpu, megabytes }) => [name, `${cpu.toFixed(1)} s, ${Math.round(megabytes)} MB`]),
    ),
  }));
}
