import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readRunning } from "../../../infra/local/state.ts";
import { COMMANDS } from "../../../services/cli/commands/index.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { until } from "../../support/pipeline.ts";
import { rss } from "../../support/web.ts";
import { medianMs } from "../timing.ts";

export const about = "How long `freshet up` takes to be ready and to stop, and each command to start";

async function timeUp(folder: string, which: string) {
  let up: ReturnType<typeof spawnCli>;
  const ready = await medianMs(1, async () => {
    up = spawnCli(["up", "--data", folder]);
    await until(() => up.output.stdout.includes("is running"), { everyMs: 50 });
    await until(async () => (await fetch(`${readRunning(folder)?.httpUrl}/readyz`)).ok, { everyMs: 50 });
  });
  return [
    { what: `up, ${which}`, ms: ready },
    { what: "Ctrl-C", ms: await medianMs(1, () => up.kill("SIGINT")) },
  ];
}

async function timeCommand(...words: string[]): Promise<number> {
  return medianMs(5, async () => {
    const { code, stderr } = await runCli(words);
    if (code !== 0) throw new Error(stderr);
  });
}

export async function run() {
  const folder = mkdtempSync(join(tmpdir(), "freshet-start-"));
  try {
    const [data, feed] = [join(folder, "data"), join(folder, "feed.xml")];
    writeFileSync(feed, rss(Array.from({ length: 20 }, (_, n) => ({ id: `${n}`, title: `Item ${n}` }))));
    const rows = [...(await timeUp(data, "in a new folder")), ...(await timeUp(data, "again"))];
    rows.push({ what: "normalize, 20 entries", ms: await timeCommand("normalize", feed) });
    for (const name of Object.keys(COMMANDS))
      rows.push({ what: `${name} --help`, ms: await timeCommand(name, "--help") });
    return rows.map(({ what, ms }) => ({ what, ms: Math.round(ms) }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
