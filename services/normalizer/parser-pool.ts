import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { threadsRunning } from "../../infra/runtime/threads.ts";
import type { Context } from "../runtime/context.ts";
import type { DiffResult, DiffTask } from "./worker.ts";

export interface ParserPool {
  run(task: DiffTask): Promise<DiffResult>;
  /** Abandons the tasks under way. */
  destroy(): Promise<void>;
}

export const THREAD_OPTIONS = {
  resourceLimits: { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 48 },
};

export function threadCount({ settings }: Context): number {
  const forCores = Math.min(Math.ceil(availableParallelism() / 2), settings.FRESHET_PARTITIONS);
  return settings.FRESHET_NORMALIZER_THREADS ?? forCores;
}

/** Parsing runs in threads, so that a huge feed stalls neither heartbeats nor the API. */
export function createParserPool(context: Context, threadOptions = THREAD_OPTIONS): ParserPool {
  const pools = new Set<Piscina>();
  function open(threads: number): Piscina<DiffTask, DiffResult> {
    const pool = new Piscina({
      ...threadOptions,
      ...threadsRunning("dist/services/normalizer/worker.js"),
      workerData: context.bus.codec.ids,
      minThreads: threads,
      maxThreads: threads,
    });
    pools.add(pool);
    return pool;
  }
  const shared = open(threadCount(context));

  /** A thread that runs out of memory fails every task that it holds, so only a run alone shows whose fault it was. */
  async function runAloneAfter(error: NodeJS.ErrnoException, task: DiffTask): Promise<DiffResult> {
    if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
    const own = open(1);
    return own.run(task).finally(() => own.destroy().then(() => pools.delete(own)));
  }

  return {
    run: (task) => shared.run(task).catch((error) => runAloneAfter(error, task)),
    destroy: async () => void (await Promise.all([...pools].map((pool) => pool.destroy()))),
  };
}
