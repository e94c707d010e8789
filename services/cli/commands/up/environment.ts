import type { DataFolder } from "../../../../infra/local/data-folder.ts";
import { canListen } from "../../../../infra/local/ports.ts";
import { Misconfigured } from "../../../../infra/runtime/errors.ts";
import { DEFAULT_PORT } from "../../../../infra/runtime/settings/core.ts";
import { type Environment, SETTING_GROUPS, type Settings } from "../../../../infra/runtime/settings/index.ts";

export type Variables = Record<string, string>;

const OUTSIDE_SERVERS = ["KAFKA_BROKERS", "DATABASE_URL", "SCHEMA_REGISTRY_URL"];

/** The settings that the user gave. The demo leaves out those that would lead it to the user's own data. */
export function givenVariables(environment: Environment, demo: boolean): { given: Variables; ignored: string[] } {
  const given: Variables = {};
  const ignored: string[] = [];
  for (const name of Object.values(SETTING_GROUPS).flatMap(Object.keys)) {
    const value = environment[name]?.trim();
    if (!value) continue;
    if (demo && (OUTSIDE_SERVERS.includes(name) || /^(KAFKA|SCHEMA_REGISTRY)_/.test(name))) ignored.push(name);
    else given[name] = value;
  }
  return { given, ignored };
}

/** A port that the user chose never moves, and is tried now so that they need not wait for the servers to hear it. */
export async function httpPort(folder: DataFolder, { FRESHET_PORT: port, FRESHET_HOST: host }: Settings) {
  if (port === undefined) return folder.port("http", DEFAULT_PORT);
  if (await canListen(port, host)) return port;
  throw new Misconfigured(`Port ${port} on ${host} is taken, or not open to this user. Choose another with --port.`);
}

export function masterKeys(folder: DataFolder, settings: Settings): Variables {
  if (!settings.TENANT_SECRETS_MASTER_KEY) return { TENANT_SECRETS_MASTER_KEY: folder.secret("masterKey") };
  // What was sealed before the user set a key of their own must stay readable.
  const previous = [...settings.TENANT_SECRETS_PREVIOUS_KEYS, folder.savedSecret("masterKey") ?? []].flat();
  return { TENANT_SECRETS_PREVIOUS_KEYS: previous.join(",") };
}
