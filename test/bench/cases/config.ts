import { writeConfigFile } from "../../../services/domain/config/file.ts";
import { startPipeline } from "../../support/pipeline.ts";

export const about = "A config file and edits of many sources, at 10,000 sources with a tenth as many rules";

function fileOf(count: number, word: string): string {
  const url = (n: number) => `https://site${n}.example/feed.xml`;
  const channels = Array.from({ length: 20 }, (_, n) => ({ name: `hook${n}`, type: "webhook", url: url(n) }));
  const sources = Array.from({ length: count }, (_, n) => ({
    url: url(n),
    title: `${word} ${n}`,
    tags: ["all", `tag${n % 100}`],
    headers: n % 100 === 0 ? { "X-Key": word } : undefined,
  }));
  const rules = Array.from({ length: count / 10 }, (_, n) => ({
    name: `Rule ${n}`,
    include_keywords: [word, `word${n}`],
    sources: [url(n)],
    tags: [`tag${n % 100}`],
    channels: [`hook${n % 20}`],
  }));
  return writeConfigFile({ sources, channels, rules });
}

export async function run({ scale }) {
  const [first, second] = ["river", "lake"].map((word) => fileOf(Math.round(10_000 * scale), word));
  const where = { all: true };
  const steps: [string, string, object?][] = [
    ["Dry run, all new", "/config/apply", { file: first, dry_run: true }],
    ["Apply, all new", "/config/apply", { file: first }],
    ["Apply, nothing changed", "/config/apply", { file: first }],
    ["Apply, all changed", "/config/apply", { file: second }],
    ["Export", "/config"],
    ["Pause all", "/sources/edit", { where, set: { state: "paused" } }],
    ["Tag all", "/sources/edit", { where, add_tags: ["more"] }],
    ["Rename a tag that all have", "/tags/rename", { from: "all", to: "every" }],
    ["Remove all", "/sources/remove", { where }],
  ];
  const { api, stop } = await startPipeline({ services: ["api"] });
  const rows: object[] = [];
  try {
    for (const [step, path, body] of steps) {
      const [start, before] = [performance.now(), process.cpuUsage()];
      const answer = await api(body ? "POST" : "GET", `/api/v1${path}`, body);
      if (answer.status !== 200) throw new Error(`${step}: ${answer.body.detail}`);
      const { user, system } = process.cpuUsage(before);
      rows.push({
        step,
        ms: Math.round(performance.now() - start),
        "CPU ms, without PostgreSQL": Math.round((user + system) / 1000),
      });
    }
    return rows;
  } finally {
    await stop();
  }
}
