import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, sortError } from "./errors.ts";
import type { Logger } from "./log.ts";

const LONGEST_WAIT_MS = 2000;
const REMINDER_MS = 30_000;

/** Resolves after `ms`, or as soon as the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  // A wait for a time that has just passed is negative, of which newer Nodes print a warning.
  await sleep(Math.max(ms, 0), undefined, { signal }).catch(() => undefined);
}

/** The work's result, or undefined as soon as the signal aborts. The work itself goes on. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const abandon = () => resolve(undefined);
    if (signal.aborted) abandon();
    signal.addEventListener("abort", abandon);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abandon));
  });
}

/** Tries again for as long as a dependency is unavailable, and says so. Once the signal aborts, the error is thrown. */
export async function patiently<Result>(
  log: Logger,
  signal: AbortSignal | undefined,
  attempt: () => Promise<Result>,
): Promise<Result> {
  let reportedAt: number | undefined;
  for (let failures = 0; ; failures++) {
    try {
      const result = await attempt();
      if (reportedAt !== undefined) log.info("Carrying on");
      return result;
    } catch (error) {
      if (sortError(error) !== "retry" || signal?.aborted) throw error;
      // A single failure is usually a deadlock or a stale connection, and is not worth a line.
      if (failures > 0 && (reportedAt === undefined || Date.now() - reportedAt > REMINDER_MS)) {
        log.warn(`Waiting: ${messageOf(error)}`);
        reportedAt = Date.now();
      }
      await pause(Math.min(50 * 2 ** failures, LONGEST_WAIT_MS), signal);
      if (signal?.aborted) throw error;
    }
  }
}
