import { matchers } from "../copies/matchers.ts";
import { race } from "../copies/race.ts";
import { sinks } from "../copies/sinks.ts";

export const about =
  "Four copies of a stage against one, over a database link so slow that waiting is the limit (BENCH_STAGE picks one)";

const WORKLOADS = [sinks, matchers];

/** A lock that is held for a share of the time would be held all the time at the rate divided by that share. */
const describeLock = (rate: number) => (entry: [string, number]) => {
  const [name, share] = entry;
  const ceiling = share > 0 ? `${Math.round(rate / share)}/s` : "none seen";
  return `${name} ${(share * 100).toFixed(2)}%, ${ceiling}`;
};

export async function run(options) {
  const rows: object[] = [];
  for (const workload of WORKLOADS.filter(({ stage }) => stage === (process.env.BENCH_STAGE ?? stage))) {
    let rateOfOne: number | undefined;
    // The last row is for the locks' ceilings on a quick link.
    for (const [copies, roundTripMs] of [
      [1, workload.roundTripMs],
      [4, workload.roundTripMs],
      [2, 0],
    ]) {
      const { units, seconds, shares, cores } = await race({ ...workload, roundTripMs }, copies, options);
      const rate = units / seconds;
      rateOfOne ??= rate;
      rows.push({
        stage: workload.stage,
        copies,
        "round trip": `${roundTripMs} ms`,
        items: units,
        seconds: seconds.toFixed(1),
        "items/s": Math.round(rate),
        "x one": roundTripMs > 0 ? (rate / rateOfOne).toFixed(2) : undefined,
        "cores used": cores.toFixed(2),
        "time under each lock, and its ceiling": Object.entries(shares).map(describeLock(rate)).join("; "),
      });
    }
  }
  return rows;
}
