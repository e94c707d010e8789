import { packageFile } from "./package-root.ts";
import type { Service } from "./service.ts";

const DRAIN_MS = 2500;

/** The options of a Piscina whose threads run this built module's default export. */
export const threadsRunning = (path: string) => ({
  filename: packageFile("dist/infra/runtime/thread-entry.cjs"),
  argv: [packageFile(path)],
  // A thread has its next task at hand while the main thread is busy.
  concurrentTasksPerWorker: 2,
  // Its latency histogram samples on a timer.
  recordTiming: false,
  // A thread that sleeps in Atomics.wait never lets V8 give back the heap that a busy spell has grown.
  atomics: "disabled" as const,
});

/** Stopping gives the threads a moment, and then abandons their tasks. Those records are read again at the next start. */
export const withThreads = (service: Service, endThreads: () => Promise<void>): Service => ({
  async stop() {
    const cutOff = setTimeout(endThreads, DRAIN_MS);
    await service.stop();
    clearTimeout(cutOff);
    await endThreads();
  },
});
