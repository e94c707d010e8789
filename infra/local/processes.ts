import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { hasErrorCode } from "./errors.ts";
import { readIfPresent } from "./files.ts";

/** A pid alone may since have gone to another program, so it is kept with the moment at which its process began. */
export interface ProcessMark {
  pid: number;
  began: string;
}

/** Undefined once the process has ended, even if nobody has reaped it, as in a container with no init. */
export function markOf(pid: number): ProcessMark | undefined {
  const began = process.platform === "linux" ? beganFromProc(pid) : beganFromPs(pid);
  return began === undefined ? undefined : { pid, began };
}

function beganFromProc(pid: number): string | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`);
  if (stat === undefined) return undefined;
  // proc(5): after the bracketed name come the state and, 19 fields on, the start in ticks since boot.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (fields[0] === "Z" || fields[0] === "X") return undefined;
  return `${readIfPresent("/proc/sys/kernel/random/boot_id")?.trim()} ${fields[19]}`;
}

function beganFromPs(pid: number): string | undefined {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const { stdout } = spawnSync("ps", ["-o", "stat=,lstart=", "-p", String(pid)], { encoding: "utf8", env });
  return /^\s*[^Z\s]\S*\s+(.*\S)/.exec(stdout)?.[1];
}

export function isAlive(mark: ProcessMark): boolean {
  return markOf(mark.pid)?.began === mark.began;
}

export function signalProcess(mark: ProcessMark, signal: NodeJS.Signals): void {
  try {
    if (isAlive(mark)) process.kill(mark.pid, signal);
  } catch (error) {
    if (!hasErrorCode(error, "ESRCH")) throw error;
  }
}

/** Each signal to try, with how long the process then has to end. */
export type StopPlan = [signal: NodeJS.Signals, patienceMs: number][];

/** Follows the plan, and then kills. Works on any process, not only on a child. */
export async function endProcess(mark: ProcessMark, plan: StopPlan): Promise<void> {
  const steps: StopPlan = [...plan, ["SIGKILL", 10_000]];
  for (const [signal, patienceMs] of steps) {
    signalProcess(mark, signal);
    const deadline = performance.now() + patienceMs;
    while (isAlive(mark) && performance.now() < deadline) await sleep(20);
  }
}
