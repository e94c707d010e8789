import type { Logger } from "../../infra/runtime/log.ts";
import { outliveReader } from "./stdout.ts";

/** Aborts at the first SIGINT, SIGTERM or SIGHUP. Later ones are ignored, since npm passes on what the terminal sent too. */
export function interruption(onFirst?: (signal: string) => void): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      if (!controller.signal.aborted) onFirst?.(signal);
      controller.abort();
    });
  }
  return controller.signal;
}

/** The one thing that may end a service with status 0, which a supervisor takes for a stop that someone wanted. */
export function orderToStop(log: Logger): AbortSignal {
  outliveReader();
  return interruption((signal) => log.info(`Stopping on ${signal}`));
}
