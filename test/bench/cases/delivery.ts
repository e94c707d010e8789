import { text } from "node:stream/consumers";
import { claimPort } from "../../../infra/local/ports.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import { SERVICE_NAMES } from "../../../services/cli/wiring/services.ts";
import { spawnCli } from "../../support/cli.ts";
import { apiAt, until } from "../../support/pipeline.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { rss, startServer } from "../../support/web.ts";
import { measure } from "../process-usage.ts";

export const about =
  "from the end of a fetch to its webhook while 1,000 items a second flow, and webhooks a second to one receiver";

const SOURCES = 200;
const POLLS_PER_SECOND = 50;
const ITEMS_PER_POLL = 20;
const WARM_UP_SECONDS = 10;
const DESCRIPTION =
  "The gauge at the lower bridge was read again this morning, and the ferry keeps to its timetable. ".repeat(4);

/** Feeds whose every poll finds new items, and the receiver. They are in one process, so that they share a clock. */
async function startWorld() {
  const servedAt: number[] = [];
  const world = { alertEvery: 0, areAlike: false, items: 0, alerts: 0, delays: [] as number[] };
  const feeds = await startServer((_request, response) => {
    const poll = servedAt.length;
    const items = Array.from({ length: ITEMS_PER_POLL }, (_, index) => {
      const alerts = world.alertEvery > 0 && index % world.alertEvery === 0;
      if (alerts) world.alerts++;
      return {
        id: `${poll}-${index}`,
        title: `${alerts ? "Flood" : "Calm"} report ${poll} ${index}`,
        description: world.areAlike ? DESCRIPTION : `Reading ${poll}-${index}. ${DESCRIPTION}`,
        date: world.areAlike ? undefined : new Date(Date.now() - index * 1000),
      };
    });
    world.items += items.length;
    response.end(rss(items));
    servedAt.push(performance.now());
  });
  const receiver = await startServer(async (request, response) => {
    const { data } = JSON.parse(await text(request));
    if (data.item) world.delays.push(performance.now() - servedAt[Number.parseInt(data.item.external_id, 10)]);
    response.end();
  });
  return Object.assign(world, { feeds, receiver });
}

/** Every service in one process, as under `freshet up`. All feeds share one site here, so its limits are lifted. */
async function startFreshet() {
  const port = await claimPort();
  const env = {
    FRESHET_PARTITIONS: "",
    FRESHET_PORT: String(port),
    FRESHET_SITE_RATE: "1000",
    FRESHET_SITE_CONCURRENCY: "50",
  };
  const sandbox = await createSandbox({ env });
  const profile = process.env.BENCH_PROFILE_DIR;
  const running = spawnCli(["serve", ...SERVICE_NAMES], sandbox.env, {
    nodeOptions: profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [],
  });
  running.child.stderr.pipe(process.stderr);
  const api = apiAt(`http://127.0.0.1:${port}`, sandbox.key);
  await until(async () => (await api("GET", "/readyz").catch(() => undefined))?.status === 200);
  return {
    pid: running.child.pid,
    call: async (method, path, body?) => (await api(method, `/api/v1${path}`, body)).body,
    stop: () => running.kill("SIGTERM").then(sandbox.remove),
  };
}

/** Asks for polls by the clock, whether or not freshet keeps up, so that a stall shows in the delays. */
async function flow({ call }, sourceIds: number[], seconds: number) {
  const started = performance.now();
  const asked: Promise<unknown>[] = [];
  for (let poll = 0; poll < seconds * POLLS_PER_SECOND; poll++) {
    await pause(Math.max(started + (poll * 1000) / POLLS_PER_SECOND - performance.now(), 0));
    asked.push(call("POST", `/sources/${sourceIds[poll % sourceIds.length]}/refresh`));
  }
  await Promise.all(asked);
}

const percentile = (sorted: number[], share: number) => Math.round(sorted[Math.ceil(sorted.length * share) - 1]);

export async function run({ scale, servers }) {
  const world = await startWorld();
  const freshet = await startFreshet();
  const { call } = freshet;
  const wait = (check) => until(check, { timeoutMs: 600_000, everyMs: 20 });
  const allArrived = () => wait(() => world.delays.length >= world.alerts);

  async function row(work: string, job) {
    const before = { items: world.items, arrivals: world.delays.length };
    const { seconds, usage } = await measure({ freshet: freshet.pid, ...servers.pids }, () => job().then(allArrived));
    const delays = world.delays.slice(before.arrivals).sort((a, b) => a - b);
    const items = world.items - before.items;
    return {
      work,
      "items/s": Math.round(items / seconds),
      webhooks: delays.length,
      "webhooks/s": Math.round(delays.length / seconds),
      ...(items > 0 && {
        "p50 ms": percentile(delays, 0.5),
        "p99 ms": percentile(delays, 0.99),
        "max ms": percentile(delays, 1),
      }),
      ...Object.fromEntries(usage.map(({ name, cpu }) => [`${name} cores`, (cpu / seconds).toFixed(2)])),
    };
  }

  try {
    const channel = await call("POST", "/channels", { type: "webhook", url: world.receiver.url });
    await call("POST", "/rules", { name: "Floods", query: "flood" });
    const sourceIds: number[] = [];
    for (let index = 0; index < SOURCES; index++) {
      sourceIds.push((await call("POST", "/sources", { url: `${world.feeds.url}/${index}.xml` })).id);
    }
    await wait(() => world.items >= SOURCES * ITEMS_PER_POLL);
    const flowing = (alertEvery: number, seconds: number, areAlike = false) => {
      Object.assign(world, { alertEvery, areAlike });
      return flow(freshet, sourceIds, seconds);
    };
    await flowing(10, WARM_UP_SECONDS).then(allArrived);

    const rows = [
      await row("one item in ten alerts", () => flowing(10, 30 * scale)),
      await row("the same, undated and with one text", () => flowing(10, 30 * scale, true)),
      await row("every item alerts", () => flowing(1, 30 * scale)),
    ];
    await call("PATCH", `/channels/${channel.id}`, { status: "paused" });
    await flowing(1, 20 * scale);
    await wait(
      async () => (await call("GET", `/channels/${channel.id}`)).queued === world.alerts - world.delays.length,
    );
    return [...rows, await row("a queue drains", () => call("PATCH", `/channels/${channel.id}`, { status: "active" }))];
  } finally {
    await freshet.stop();
    await Promise.all([world.feeds.stop(), world.receiver.stop()]);
  }
}
