// Reads Linux's /proc. Elsewhere every figure is zero.
import { readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;

function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export const withChildren = (pid) => [
  pid,
  ...proc(pid, `task/${pid}/children`).split(" ").filter(Boolean).flatMap(withChildren),
];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** User and system time of a process and its children, those that have ended included. */
export function cpuSeconds(pid) {
  const ticks = withChildren(pid).flatMap((each) =>
    proc(each, "stat").split(") ").at(-1)!.split(" ").slice(11, 15).map(Number),
  );
  return sum(ticks) / TICKS_PER_SECOND;
}

/**
 * Resident memory, counting once the code and buffers that PostgreSQL's processes share. The kernel's own proportional
 * figure takes so long to work out that sampling it would slow what is measured.
 */
export function megabytes(pid) {
  const statuses = withChildren(pid).map((each) => proc(each, "status"));
  const kilobytes = (field) => statuses.map((status) => Number(RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0));
  return (sum(kilobytes("RssAnon")) + Math.max(...kilobytes("RssFile")) + Math.max(...kilobytes("RssShmem"))) / 1024;
}

/** Times the work, and gives each named process's CPU seconds and its highest memory, sampled twice a second. */
export async function measure(pids: Record<string, number | undefined>, work) {
  const watched = Object.entries(pids).flatMap(([name, pid]) =>
    pid ? { name, pid, cpu: cpuSeconds(pid), peak: 0 } : [],
  );
  const sample = () => {
    for (const entry of watched) entry.peak = Math.max(entry.peak, megabytes(entry.pid));
  };
  const timer = setInterval(sample, 500);
  const started = performance.now();
  await work().finally(() => clearInterval(timer));
  const seconds = (performance.now() - started) / 1000;
  const usage = watched.map(({ name, pid, cpu }) => ({ name, cpu: cpuSeconds(pid) - cpu }));
  sample();
  return { seconds, usage: usage.map((entry, index) => ({ ...entry, megabytes: watched[index].peak })) };
}
