// `up` refuses to start on a database that is behind the log, so a rebuild starts a data folder's servers itself.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openDataFolder } from "../../../../infra/local/data-folder.ts";
import { prepareStack } from "../../../../infra/local/stack.ts";
import { defaultDataFolder, readRunning, withoutPastedLogin } from "../../../../infra/local/state.ts";
import { createLog } from "../../../../infra/runtime/log.ts";
import { readSettings, type Settings } from "../../../../infra/runtime/settings/index.ts";
import type { DataOptions } from "../../options.ts";

/** `own`: this process started Kafka. `up`: a running `up` holds the folder. `outside`: the environment names Kafka. */
export type Keeper = "own" | "up" | "outside";

export async function withServers<Result>(
  { data }: DataOptions,
  work: (settings: Settings, keeper: Keeper) => Promise<Result>,
): Promise<Result> {
  const path = data ?? defaultDataFolder();
  const env = withoutPastedLogin(process.env, path);
  const given = readSettings(env);
  const wanted = { kafka: !given.KAFKA_BROKERS, postgres: !given.DATABASE_URL };
  const isAllNamed = !wanted.kafka && !wanted.postgres;
  const running = isAllNamed && !data ? undefined : readRunning(path);
  if (running) return work(readSettings({ ...env, ...running.settings }), "up");
  if (isAllNamed) return work(given, "outside");
  if (!existsSync(join(path, wanted.kafka ? "kafka" : ".freshet"))) {
    throw new Error(
      `${path} holds no freshet data. Name the folder with --data, or set DATABASE_URL and KAFKA_BROKERS.`,
    );
  }

  const folder = await openDataFolder(path);
  try {
    const stack = await prepareStack(folder, wanted, createLog(given.FRESHET_LOG_LEVEL));
    try {
      await stack.start();
      return await work(readSettings({ ...env, ...stack.addresses }), wanted.kafka ? "own" : "outside");
    } finally {
      await stack.stop();
    }
  } finally {
    folder.close();
  }
}
