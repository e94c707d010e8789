import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { packageFile } from "../../infra/runtime/package-root.ts";
import type { Context } from "../context.ts";
import type { DiffResult, DiffTask } from "./worker.ts";

export type ParserPool = Piscina<DiffTask, DiffResult>;

/** Parsing runs in threads, so that a huge feed stalls neither heartbeats nor the API. */
export function createParserPool({ settings, bus }: Context): ParserPool {
  const forCores = Math.min(Math.ceil(availableParallelism() / 2), settings.FRESHET_PARTITIONS);
  const threads = settings.FRESHET_NORMALIZER_THREADS ?? forCores;
  return new Piscina({
    filename: packageFile("dist/services/normalizer/worker.js"),
    workerData: bus.codec.ids,
    minThreads: threads,
    maxThreads: threads,
    // A thread has its next task at hand while the main thread is busy.
    concurrentTasksPerWorker: 2,
    // Its latency histogram samples on a timer.
    recordTiming: false,
    resourceLimits: { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 48 },
  });
}
