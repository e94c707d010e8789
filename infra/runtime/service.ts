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
  /** Notes that a stage has work in hand, until the function that it gives is called. Too long, and it is stuck. */
  watch?(): () => void;
}

export async function watched<Result>({ watch }: Supervisor, work: () => Promise<Result>): Promise<Result> {
  const done = watch?.();
  return work().finally(done);
}
