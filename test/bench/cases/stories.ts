import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { TUNING } from "../../../services/domain/stories/tuning.ts";
import { WINDOW_ITEMS } from "../../../services/domain/stories/window.ts";
import { sampleEntries } from "../matching/entries.ts";
import { copyRows } from "../stories/copies.ts";
import { busyScore, groupWith, type Headline, sparseDraws, sparseScore } from "../stories/quality.ts";
import { itemsLike, rateOf } from "../stories/speed.ts";
import { runMeasured } from "../timed-cli.ts";

export const about = "Grouping's speed and memory with a full window, its quality, and how many copies are found";

const DRAWS = 200;

const readLines = (file: string) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function heapMegabytes(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

function qualityRows(Grouper, headlines: Headline[]) {
  const heldOut = headlines.filter(({ story }) => story % 3 === 2);
  const row = (name: string, part: Headline[], threshold: number) => {
    const group = (some: Headline[]) => groupWith(new Grouper({ threshold }), some);
    const { joined, hidden } = sparseScore(sparseDraws(part, DRAWS), group);
    return {
      measure: `${name}, threshold ${threshold.toFixed(2)}`,
      result: `busy F1 ${busyScore(part, group).toFixed(3)}; sparse joined ${joined.toFixed(3)}, hidden ${hidden.toFixed(3)}`,
    };
  };
  return [
    row("every third story", heldOut, TUNING.threshold),
    ...[-0.16, -0.11, -0.05, 0].map((step) => row("all stories", headlines, TUNING.threshold + step)),
  ];
}

function speedRows(Grouper, lines: string[], capacity: number) {
  const before = heapMegabytes();
  const grouper = new Grouper({ capacity });
  const row = (measure: string, from: number, to: number) => {
    const rate = rateOf(lines.slice(from, to), (item, index) =>
      grouper.place({ id: from + index, arrivedAt: 0, item }),
    );
    return { measure, result: `${rate} items/CPU s; ${Math.round(heapMegabytes() - before)} MB held` };
  };
  return [row(`filling a window of ${capacity}`, 0, capacity), row("with the window full", capacity, lines.length)];
}

async function commandRow(lines: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-bench-"));
  try {
    writeFileSync(join(folder, "items.ndjson"), lines.join("\n"));
    const { cpu, megabytes } = await runMeasured(["stories", "group", join(folder, "items.ndjson")], {});
    const result = `${Math.round(lines.length / cpu)} items/CPU s; ${Math.round(megabytes)} MB at most`;
    return { measure: `the command, with copies, on ${lines.length}`, result };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function run({ feeds, headlines, pages, scale = 1 }) {
  // The built code, as users run it: tsx wraps each closure that it compiles.
  const { Grouper } = await import("../../../dist/services/domain/stories/grouper.js");
  const capacity = Math.ceil(WINDOW_ITEMS * scale);
  const lines = itemsLike(sampleEntries(feeds), 1.5 * capacity);
  return [
    ...speedRows(Grouper, lines, capacity),
    await commandRow(lines.slice(0, capacity / 4)),
    ...(headlines ? qualityRows(Grouper, readLines(headlines)) : []),
    ...(pages ? copyRows(readLines(join(pages, "expected.ndjson"))) : []),
  ];
}
