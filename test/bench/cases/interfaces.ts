import { runCli } from "../../support/cli.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { fill } from "../console/fill.ts";
import { sampleEntries, vocabularyOf } from "../matching/entries.ts";
import { medianMs } from "../timing.ts";

export const about = "Milliseconds for each API read and listing command, at 100,000 items and at ten times that";

const SIZES = [100_000, 1_000_000];
const COMMANDS = [
  ...["sources list", "sources show 1", "rules list", "alerts list", "channels list", "deliveries list"],
  ...["dead-letters list", "keys list", "search water", "rules test water", "status"],
  ...["trend water", "stories list", "stories show 1", "tags list", "quotas list", "trace 10", "config export"],
];
const QUERIES = { "/api/v1/trends": "?q=water" };

/** Every GET that the OpenAPI document lists, but the event stream, which never ends. */
async function readPaths(api): Promise<string[]> {
  const { paths } = (await api("GET", "/openapi.json")).body;
  return Object.keys(paths).filter((path) => paths[path].get && path.startsWith("/api/") && !path.endsWith("/events"));
}

async function timeAt(items: number, entries, words): Promise<Map<string, number>> {
  const { api, db, env, stop } = await startPipeline({ services: ["api"] });
  const times = new Map<string, number>();
  try {
    await fill({ db, api }, { entries, words, sources: items / 10, items });
    for (const path of await readPaths(api)) {
      const get = () => api("GET", path.replace("{tag}", "tag1").replace(/\{\w+\}/g, "1") + (QUERIES[path] ?? ""));
      // No import, replay or dead letter is stored, so there is none to show.
      if ((await get()).status === 200) times.set(`GET ${path}`, await medianMs(5, get));
    }
    for (const command of COMMANDS) {
      async function runCommand() {
        const { stdout, stderr } = await runCli([...command.split(" "), "--json"], env);
        if (!stdout) throw new Error(`freshet ${command}: ${stderr}`);
      }
      times.set(`freshet ${command}`, await medianMs(3, runCommand));
    }
    return times;
  } finally {
    await stop();
  }
}

export async function run({ feeds, scale }) {
  const entries = sampleEntries(feeds);
  const words = vocabularyOf(entries).words.slice(100, 120);
  const rows = new Map<string, object>();
  for (const items of SIZES.map((size) => Math.round(size * scale))) {
    for (const [call, ms] of await timeAt(items, entries, words)) {
      rows.set(call, { call, ...rows.get(call), [`${items} items`]: ms.toFixed(1) });
    }
  }
  return [...rows.values()];
}
