import { brotliCompressSync, constants } from "node:zlib";
import { claimPort } from "../../../infra/local/ports.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { openContext } from "../../../services/cli/wiring/context.ts";
import { backupsOf } from "../../support/backups.ts";
import { spawnCli } from "../../support/cli.ts";
import { apiAt, isDrained, until } from "../../support/pipeline.ts";
import { insertSource, nextStamp, sendSnapshot } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { countRows } from "../../support/tables.ts";
import { rss } from "../../support/web.ts";
import { measure } from "../process-usage.ts";
import { loadDocuments } from "../throughput/documents.ts";
import { runMeasured } from "../timed-cli.ts";

export const about = "replay and rebuild of 2,000 sources, beside the first reading of their snapshots";

const wait = (check) => until(check, { timeoutMs: 1_800_000, everyMs: 100 });
const nodeOptions = process.env.BENCH_PROFILE_DIR
  ? ["--cpu-prof", `--cpu-prof-dir=${process.env.BENCH_PROFILE_DIR}`]
  : [];

async function publishSnapshots({ db, bus }, bodies, count) {
  const sources = await db.query(
    "INSERT INTO sources (tenant_id, state) SELECT 'default', 'paused' FROM generate_series(1, $1) RETURNING id",
    [count],
  );
  const records = sources.map(({ id }) => {
    const response = { url: "https://example.com/feed.xml", status: 200, headers: {}, compression: "br" };
    const snapshot = { ...response, source_id: id, observed_at: nextStamp(), body: bodies[id % bodies.length] };
    return { key: String(id), value: bus.codec.encode("snapshot", snapshot) };
  });
  await bus.send("snapshots", records);
}

async function matched({ db, bus }) {
  await wait(() => isDrained(bus, "snapshots", "normalizer"));
  await wait(() => isDrained(bus, "items", "sink"));
  await wait(async () => (await db.query("SELECT FROM change_counter, relay WHERE last_seq = published_seq")).length);
  await wait(() => isDrained(bus, "changes", "matcher"));
}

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

export async function run({ feeds, scale, servers }) {
  const quickly = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
  const bodies = loadDocuments(feeds).map((bytes) => brotliCompressSync(bytes, quickly));
  const port = await claimPort();
  const sandbox = await createSandbox({ env: { FRESHET_PARTITIONS: "", FRESHET_PORT: String(port) } });
  const api = apiAt(`http://127.0.0.1:${port}`, sandbox.key);
  const context = await openContext(readSettings(sandbox.env));
  const running = spawnCli(["serve", "normalizer", "sink", "matcher", "api"], sandbox.env, { nodeOptions });
  running.child.stderr.pipe(process.stderr);
  const timings: any[] = [];

  async function time(work, pid, act) {
    let live: string | undefined;
    const timing = await measure({ itself: pid, ...servers.pids }, async () => {
      live = await act();
    });
    timings.push({ work, live, ...timing });
  }
  const replay = (request) => () =>
    slowestLiveItem(context, async () => {
      const { id } = (await api("POST", "/api/v1/replays", request)).body;
      const { body } = await wait(async () => {
        const answer = await api("GET", `/api/v1/replays/${id}`);
        return answer.body.finished_at && answer;
      });
      if (body.state !== "done") throw new Error(body.error);
      await matched(context);
    });
  async function timeCommand(work, args) {
    let itself: object | undefined;
    await time(work, undefined, async () => {
      itself = await runMeasured(args, sandbox.env, nodeOptions);
    });
    timings.at(-1).usage.push({ name: "itself", ...itself });
  }

  let items: number;
  try {
    await wait(async () => (await api("GET", "/readyz").catch(() => undefined))?.status === 200);
    const { pid } = running.child;
    await time("first reading", pid, () =>
      publishSnapshots(context, bodies, Math.round(2000 * scale)).then(() => matched(context)),
    );
    items = await countRows(context.db, "items");
    await time("replay, nothing to mend", pid, replay({ apply: true }));
    await context.db.query("UPDATE sources SET kind = 'stream' WHERE id % 10 = 0");
    await time("replay, a tenth to mend", pid, replay({ apply: true }));
    await context.db.query("UPDATE sources SET kind = CASE WHEN id % 10 = 0 THEN 'video' ELSE 'stream' END");
    await time("replay, all to mend", pid, replay({ apply: true }));
    await running.kill("SIGTERM");
    await backupsOf(sandbox).drop();
    await timeCommand("rebuild, 2.1 revisions an item", ["rebuild"]);
    await timeCommand("rebuild --check", ["rebuild", "--check"]);
  } finally {
    await Promise.all([running.kill("SIGTERM"), context.close()]);
    await sandbox.remove();
  }
  return timings.map(({ work, seconds, live, usage }) => ({
    work,
    items,
    seconds: seconds.toFixed(2),
    rate: `${Math.round(items / seconds)} items/s`,
    "slowest live item": live,
    ...Object.fromEntries(
      usage.map(({ name, cpu, megabytes }) => [name, `${cpu.toFixed(1)} s, ${Math.round(megabytes)} MB`]),
    ),
  }));
}
