import { race } from "../copies/race.ts";
import { sinks } from "../copies/sinks.ts";

export const about =
  "Four copies of a stage against one, over a database link so slow that waiting is the limit (BENCH_STAGE picks one)";

const WORKLOADS = [sinks];

export async function run(options) {
  const rows: object[] = [];
  for (const workload of WORKLOADS.filter(({ stage }) => stage === (process.env.BENCH_STAGE ?? stage))) {
    let rateOfOne: number | undefined;
    for (const copies of [1, 4]) {
      const { units, seconds, cores } = await race(workload, copies, options);
      const rate = units / seconds;
      rateOfOne ??= rate;
      rows.push({
        stage: workload.stage,
        copies,
        "round trip": `${workload.roundTripMs} ms`,
        items: units,
        seconds: seconds.toFixed(1),
        "items/s": Math.round(rate),
        "x one": (rate / rateOfOne).toFixed(2),
        "cores used": cores.toFixed(2),
      });
    }
  }
  return rows;
}
