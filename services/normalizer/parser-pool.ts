import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { packageFile } from "../../infra/runtime/package-root.ts";
import type { Context } from "../context.ts";
import type { DiffResult, DiffTask } from "./worker.ts";

export type ParserPool = Piscina<DiffTask, DiffResult>;

export const THREAD_OPTIONS = {
  // A thread has its next task at hand while the main thread is busy.
  concurrentTasksPerWorker: 2,
  // Its latency histogram samples on a timer.
  recordTiming: false,
  resourceLimits: { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 48 },
};

export function threadCount({ settings }: Context): number {
  const forCores = Math.min(Math.ceil(availableParallelism() / 2), settings.FRESHET_PARTITIONS);
  return settings.FRESHET_NORMALIZER_THREADS ?? forCores;
}

/** Parsing runs in threads, so that a huge feed stalls neither heartbeats nor the API. */
export function createParserPool(context: Context): ParserPool {
  return new Piscina({
    ...THREAD_OPTIONS,
    filename: packageFile("dist/services/normalizer/worker.js"),
    workerData: context.bus.codec.ids,
    minThreads: threadCount(context),
    maxThreads: threadCount(context),
  });
}
