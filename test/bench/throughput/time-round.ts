import { measure } from "../process-usage.ts";

/** What a system puts off mostly waits for timers, so it counts with its CPU time, as though all on one core. */
export async function timeRound(system, pids) {
  await system.makeDue?.();
  const { seconds } = await measure({}, system.sweep);
  const { usage } = await measure(system.catchUp ? pids : {}, async () => system.catchUp?.());
  const putOff = usage.reduce((total, { cpu }) => total + cpu, 0);
  return { seconds: seconds - (system.startSeconds ?? 0) + putOff, putOff };
}
