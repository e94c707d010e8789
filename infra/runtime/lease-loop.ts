import { setMaxListeners } from "node:events";
import { type Loop, reportFailure, startLoop } from "./loop.ts";
import type { Supervisor } from "./service.ts";

export interface LeaseLoopOptions<Job> {
  /** How many jobs may be under way at once. */
  capacity: number;
  idleMs: number;
  /** Leases up to `room` due jobs with SKIP LOCKED. A lease that runs out makes its job due again. */
  claim(room: number): Promise<Job[]>;
  /** Does one job and records its outcome. The signal aborts when the loop is stopping. */
  work(job: Job, signal: AbortSignal): Promise<void>;
}

/** Keeps up to `capacity` leased jobs running, so that a slow job never holds up the others. */
export function startLeaseLoop<Job>(supervisor: Supervisor, options: LeaseLoopOptions<Job>): Loop {
  const { capacity, idleMs, claim, work } = options;
  const running = new Set<Promise<void>>();
  // Claiming a job at a time would cost a query for each.
  const worthClaiming = Math.ceil(capacity / 4);
  let starved = false;

  function begin(job: Job, signal: AbortSignal): void {
    const done = work(job, signal)
      .catch((error) => {
        if (!signal.aborted) reportFailure(supervisor, error);
      })
      .finally(() => {
        running.delete(done);
        if (starved && capacity - running.size >= worthClaiming) loop.wake();
      });
    running.add(done);
  }

  const loop = startLoop(supervisor, {
    idleMs,
    async step(signal) {
      setMaxListeners(0, signal);
      const room = capacity - running.size;
      const jobs = room > 0 ? await claim(room) : [];
      starved = jobs.length >= room;
      for (const job of jobs) begin(job, signal);
      return starved && capacity - running.size >= worthClaiming;
    },
  });

  return {
    wake: loop.wake,
    async stop() {
      await loop.stop();
      await Promise.all(running);
    },
  };
}
