import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import type { LocalServer } from "./server.ts";

const LONGEST_PAUSE_MS = 30_000;
/** A server that lasted this long was not in a crash loop. */
const HEALTHY_AFTER_MS = 60_000;

/** Starts the server again whenever it dies, with growing pauses if it keeps dying, until the signal. */
export function keepRunning(server: LocalServer, log: Logger, signal: AbortSignal): void {
  let failures = 0;
  let startedAt = performance.now();

  async function restart(): Promise<void> {
    while (!signal.aborted) {
      try {
        await sleep(Math.min(250 * 2 ** failures++, LONGEST_PAUSE_MS), undefined, { signal });
        await server.start();
        startedAt = performance.now();
        return log.info(`${server.name} is running again`);
      } catch (error) {
        if (!signal.aborted) log.warn(messageOf(error));
      }
    }
  }

  server.onCrash = (reason) => {
    if (signal.aborted) return;
    if (performance.now() - startedAt > HEALTHY_AFTER_MS) failures = 0;
    log.warn(`${server.name} stopped by itself (${reason}); starting it again`);
    void restart();
  };
}
