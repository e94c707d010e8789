import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { generatedFeed } from "../normalizer/generated-feeds.ts";
import { cpuSeconds } from "../process-usage.ts";

export const about = "`freshet normalize` on 100,000 entries as a whole process, beside a process that runs feedsmith";

const ENTRIES = 100_000;
const ROUNDS = 3;
const PROGRAMS = {
  freshet: [packageFile("dist/services/cli/main.js"), "normalize"],
  feedsmith: [packageFile("test/bench/normalizer/feedsmith-process.mjs")],
};

function runOnce(program: string[], files: string[], output: string) {
  const [file, cpu, started] = [openSync(output, "w"), cpuSeconds(process.pid), performance.now()];
  spawnSync(process.execPath, [...program, ...files], { stdio: ["ignore", file, "ignore"] });
  const times = { seconds: (performance.now() - started) / 1000, cpu: cpuSeconds(process.pid) - cpu };
  closeSync(file);
  return { ...times, entries: readFileSync(output, "latin1").split("\n").length - 1 };
}

/** The programs take turns, and each counts with its best round. A rate is of the entries that the program gave. */
function compare(input: string, files: string[], output: string) {
  const rounds = Array.from({ length: ROUNDS }, () =>
    Object.values(PROGRAMS).map((one) => runOnce(one, files, output)),
  );
  const results = Object.keys(PROGRAMS).map((program, place) => {
    const least = (figure) => Math.min(...rounds.map((round) => round[place][figure]));
    return { program, entries: least("entries"), seconds: least("seconds"), cpu: least("cpu") };
  });
  const peer = results.at(-1)!;
  return results.map(({ program, entries, seconds, cpu }) => ({
    input,
    program,
    entries,
    seconds: seconds.toFixed(2),
    "CPU s": cpu.toFixed(2),
    "x feedsmith": (entries / seconds / (peer.entries / peer.seconds)).toFixed(2),
    "by CPU": (entries / cpu / (peer.entries / peer.cpu)).toFixed(2),
  }));
}

export async function run({ feeds, scale }) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-command-"));
  const [large, output] = [join(folder, "large.xml"), join(folder, "output")];
  try {
    // With longer texts, the document would be over the limit of 128 MiB.
    writeFileSync(large, generatedFeed(0, { entries: ENTRIES * scale, mostParagraphs: 2 }));
    const rows = compare("one generated feed", [large], output);
    if (!feeds) return rows;
    const files = readdirSync(feeds).map((name) => join(feeds, name));
    const times = Math.ceil((ENTRIES * scale) / runOnce(PROGRAMS.freshet, files, output).entries);
    return [...rows, ...compare(`the real feeds, ${times} times`, Array(times).fill(files).flat(), output)];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
