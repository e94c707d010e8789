// Which freshet a command talks to: the `up` in the folder that --data names, else the one that the environment
// names, else the `up` in the default folder.
import { defaultDataFolder, type Running, readRunning, withoutPastedLogin } from "../../infra/local/state.ts";
import type { Environment } from "../../infra/runtime/settings/index.ts";
import type { DataOptions } from "./options.ts";

function runningIn(folder: string, otherwise: string): Running {
  const running = readRunning(folder);
  if (running) return running;
  throw new Error(`No freshet is running in ${folder}. Start one with \`freshet up\`, or set ${otherwise}.`);
}

export function findApi({ data }: DataOptions, environment: Environment = process.env): { url: string; key: string } {
  const { FRESHET_API_URL: url, FRESHET_API_KEY: key } = environment;
  if (url && !data) {
    if (!key) throw new Error("FRESHET_API_URL is set, so FRESHET_API_KEY must be set too.");
    return { url, key };
  }
  const running = runningIn(data ?? defaultDataFolder(), "FRESHET_API_URL and FRESHET_API_KEY");
  return { url: running.httpUrl, key: key || running.apiKey };
}

/** The settings for a command that connects to Kafka and Postgres itself. */
export function findEnvironment({ data }: DataOptions, given: Environment = process.env): Environment {
  const folder = data ?? defaultDataFolder();
  const environment = withoutPastedLogin(given, folder);
  if (!data && (environment.DATABASE_URL || environment.KAFKA_BROKERS)) return environment;
  return { ...environment, ...runningIn(folder, "DATABASE_URL and KAFKA_BROKERS").settings };
}
