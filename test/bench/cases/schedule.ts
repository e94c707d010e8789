import { claimPort } from "../../../infra/local/ports.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import { spawnCli } from "../../support/cli.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { measure } from "../process-usage.ts";
import { startWeb } from "../throughput/web.ts";

export const about =
  "one fetcher alone: sweeps of 2,000 sources, then 100,000 imported and kept on a 15-minute interval";

const INTERVAL_SECONDS = 900;

async function startFetcherProcess(env) {
  const port = await claimPort();
  const profile = process.env.BENCH_PROFILE_DIR;
  const nodeOptions = profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [];
  const running = spawnCli(["serve", "fetcher"], { ...env, FRESHET_PORT: String(port) }, { nodeOptions });
  running.child.stderr.pipe(process.stderr);
  await until(() =>
    fetch(`http://127.0.0.1:${port}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return running;
}

function row(work, count, { seconds, usage }, more = {}) {
  const costs = usage.map(({ name, cpu, megabytes }) => [
    name,
    `${Math.round((cpu * 1e6) / count)} µs each, ${Math.round(megabytes)} MB`,
  ]);
  return {
    work,
    count,
    seconds: seconds.toFixed(2),
    "a second": Math.round(count / seconds),
    ...Object.fromEntries(costs),
    ...more,
  };
}

async function sweeps({ db, api }, web, pids) {
  const rows: any[] = [];
  const works = [
    ["first fetch", 0],
    ["all changed", 1],
    ["none changed", 1],
    ["none changed, again", 1],
  ];
  for (const [index, [work, edition]] of works.entries()) {
    await web.publish(edition);
    const finds = async (condition) =>
      (await db.query(`SELECT FROM source_polls WHERE ${condition} LIMIT 1`)).length > 0;
    if (index === 0)
      await db.query("INSERT INTO sources (tenant_id, url) SELECT 'default', unnest($1::text[])", [web.urls]);
    else await api("POST", "/api/v1/sources/refresh");
    // The fetcher is another process, which finds the work within a second. The clock starts when it has.
    await until(() => finds(`claimed_until IS NOT NULL OR polls > ${index}`), { everyMs: 5 });
    const timing = await measure(pids, () => until(async () => !(await finds(`polls <= ${index}`)), { everyMs: 20 }));
    const [{ failed }] = await db.query("SELECT count(*) AS failed FROM source_polls WHERE failures > 0");
    rows.push(row(work, web.urls.length, timing, { failed }));
  }
  await db.query("UPDATE sources SET state = 'removed'");
  return rows;
}

async function importPaused({ api }, web, count, pids) {
  const outlines = Array.from({ length: count }, (_, index) => {
    const url = new URL(`/${web.urls.length + index}`, web.urls[index % web.urls.length]);
    return `<outline type="rss" text="Feed ${index}" xmlUrl="${url}"/>`;
  });
  const timing = await measure(pids, async () => {
    const { id } = (await api("POST", "/api/v1/imports", `<opml><body>${outlines.join("\n")}</body></opml>`)).body;
    await api("POST", `/api/v1/imports/${id}/confirm?state=paused`);
    await until(async () => (await api("GET", `/api/v1/imports/${id}`)).body.status === "completed", {
      timeoutMs: 600_000,
      everyMs: 50,
    });
  });
  return row("import", count, timing);
}

/** Starts in the steady state: each source has been fetched before, and their polls are spread over the interval. */
async function keepSchedule({ db }, seconds, pids) {
  await db.transaction(async (tx) => {
    await tx.query("UPDATE sources SET state = 'active', interval_seconds = $1 WHERE state = 'paused'", [
      INTERVAL_SECONDS,
    ]);
    await tx.query(
      `UPDATE source_polls SET etag = '"1"', body_hash = 'earlier', unconditional_in = floor(random() * 25),
         due_at = clock_timestamp() + make_interval(secs => 5 + random() * $1) WHERE due_at IS NOT NULL`,
      [INTERVAL_SECONDS],
    );
  });
  await pause(6000);
  const total = async () => Number((await db.query("SELECT sum(polls) FROM source_polls"))[0].sum);
  const before = await total();
  let latest = 0;
  const timing = await measure(pids, async () => {
    for (const end = Date.now() + seconds * 1000; Date.now() < end; await pause(230)) {
      const [{ late }] = await db.query(
        "SELECT date_part('epoch', now() - min(due_at)) AS late FROM source_polls WHERE due_at IS NOT NULL AND claimed_until IS NULL",
      );
      latest = Math.max(latest, late);
    }
  });
  const [{ failed }] = await db.query("SELECT count(*) AS failed FROM source_polls WHERE failures > 0");
  return row("on schedule", (await total()) - before, timing, { failed, "most overdue": `${latest.toFixed(1)} s` });
}

export async function run({ feeds, scale, servers }) {
  const web = await startWeb(Math.round(2000 * scale), feeds);
  const pipeline = await startPipeline({ services: ["api"] });
  const fetcher = await startFetcherProcess(pipeline.sandbox.env);
  const { postgres } = servers.pids;
  const pids = { fetcher: fetcher.child.pid, postgres };
  try {
    return [
      ...(await sweeps(pipeline, web, pids)),
      await importPaused(pipeline, web, Math.round(100_000 * scale), { postgres }),
      await keepSchedule(pipeline, Math.max(10, 60 * scale), pids),
    ];
  } finally {
    await fetcher.kill("SIGTERM");
    web.stop();
    await pipeline.stop();
  }
}
