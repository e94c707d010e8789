import { readdirSync, readFileSync } from "node:fs";
import { SERVICE_NAMES } from "../../services/cli/wiring/services.ts";
import { startServers } from "./servers.ts";
import { startTrial } from "./trial.ts";

const REPORT_MINUTES = 5;
/** How far the last quarter may lie above the second's. The first quarter is for warming up. */
const ALLOWED_GROWTH = 1.1;

function sample(pid: number) {
  const kilobytes = Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]);
  return { megabytes: Math.round(kilobytes / 1024), descriptors: readdirSync(`/proc/${pid}/fd`).length };
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The workload with no faults, on one process that runs every service. Gives the evidence, and what grew. */
export async function runSoak({ seed, minutes, folder, defer, say }) {
  const servers = await startServers({ folder, defer, brokers: 1 });
  const trial = await startTrial({ seed, folder, defer, servers, processes: [SERVICE_NAMES] });
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 60_000;
  const samples: any[] = [];
  for (let nextReport = 0; elapsed() < minutes; ) {
    if ((await trial.play([])).arrears.length > 0) break;
    const now = sample(trial.rig.copies[0].pid());
    samples.push(now);
    if (elapsed() < nextReport) continue;
    say(`Minute ${Math.floor(elapsed())}: ${now.megabytes} MB resident, ${now.descriptors} descriptors`);
    nextReport += REPORT_MINUTES;
  }

  const growth: string[] = [];
  // Pools open and close connections with the load, so only a leak raises the fewest descriptors.
  const summaries = { megabytes: median, descriptors: (counts) => Math.min(...counts) };
  for (const [measure, summary] of Object.entries(summaries)) {
    const quarter = (index) =>
      samples.slice((index * samples.length) / 4, Math.ceil(((index + 1) * samples.length) / 4));
    const levels = [0, 1, 2, 3].map((index) => summary(quarter(index).map((each) => each[measure])));
    say(`By quarter, ${measure}: ${levels.join(", ")}`);
    if (levels[3] > levels[1] * ALLOWED_GROWTH) growth.push(`${measure} grew from ${levels[1]} to ${levels[3]}`);
  }
  return { ...(await trial.finish()), growth };
}
