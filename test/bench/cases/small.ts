import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readRunning } from "../../../infra/local/state.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import { spawnCli } from "../../support/cli.ts";
import { apiAt, until } from "../../support/pipeline.ts";
import { megabytesAlone } from "../memory-alone.ts";
import { withChildren } from "../process-usage.ts";
import { startWeb } from "../throughput/web.ts";

export const about = "The memory of `freshet up` with 300 feeds, its Kafka and PostgreSQL included, in MB";

const FEEDS = 300;
const MINUTES = 5;
/** 14,400 new items a day, which is some 50 from each feed. */
const CHANGE_EVERY_MS = 6000;

function memoryOf(freshet: number, data: string) {
  const pidOf = (server) => JSON.parse(readFileSync(join(data, server, "process.json"), "utf8")).pid;
  const parts = { freshet: [freshet], kafka: [pidOf("kafka")], postgres: withChildren(pidOf("postgres")) };
  const all = Object.entries({ ...parts, total: Object.values(parts).flat() });
  return Object.fromEntries(all.map(([name, pids]) => [name, Math.round(megabytesAlone(pids))]));
}

export async function run({ feeds, scale }) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-small-"));
  const [data, list] = [join(folder, "data"), join(folder, "feeds.txt")];
  const web = await startWeb(FEEDS, feeds);
  await web.publish(0);
  writeFileSync(list, web.urls.join("\n"));
  const up = spawnCli(["up", "--data", data, list], { FRESHET_ALLOW_PRIVATE: "127.0.0.0/8" }, { asInstalled: true });
  try {
    await until(() => up.output.stdout.includes("Imported"), { timeoutMs: 300_000 });
    const { httpUrl, apiKey } = readRunning(data)!;
    const api = apiAt(`${httpUrl}/api/v1`, apiKey);
    const overview = async () => (await api("GET", "/overview")).body;
    await api("POST", "/rules", { name: "Levels", include_keywords: ["water level"] });
    await until(async () => (await overview()).counts.sources.pending === 0, { timeoutMs: 300_000 });
    await until(async () => (await api("GET", "/status")).body.stages.every(({ lag_records }) => lag_records === 0));
    const { items } = (await overview()).counts;
    const rows = [{ when: "after the first fetch", items, alerts: 0, ...memoryOf(up.child.pid!, data) }];

    await web.publish(1);
    let changed = 0;
    for (let minute = 1; minute <= Math.ceil(MINUTES * scale); minute++) {
      await api("GET", "/items?q=water");
      for (let waited = 0; waited < 60_000; waited += CHANGE_EVERY_MS) {
        await api("POST", `/sources/${++changed}/refresh`);
        await pause(CHANGE_EVERY_MS);
      }
      const { counts, activity } = await overview();
      if (counts.items < items + changed / 2) throw new Error("The new entries were not stored.");
      rows.push({
        when: `minute ${minute}`,
        items: counts.items,
        alerts: activity.alerts,
        ...memoryOf(up.child.pid!, data),
      });
    }
    return rows;
  } finally {
    await up.kill("SIGINT");
    web.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
