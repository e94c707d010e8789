import type { Logger } from "./log.ts";

/** Anything that runs in the background. `stop` waits for the work under way, and is safe to call twice. */
export interface Service {
  stop(): Promise<void>;
}

export function allOf(...services: Service[]): Service {
  return {
    async stop() {
      await Promise.all(services.map((service) => service.stop()));
    },
  };
}

/** What background work reports to. */
export interface Supervisor {
  log: Logger;
  /** Stops the process: nothing will work until a person acts. */
  fail(error: Error): void;
}
