import { openDatabase } from "../../../../db/database.ts";
import { findActiveKey, generateKey, seedOperatorKey } from "../../../../db/keys/keys.ts";
import { assertMigrated } from "../../../../db/migrate.ts";
import type { DataFolder } from "../../../../infra/local/data-folder.ts";
import { canListen } from "../../../../infra/local/ports.ts";
import { Misconfigured } from "../../../../infra/runtime/errors.ts";
import type { Logger } from "../../../../infra/runtime/log.ts";
import { DEFAULT_PORT } from "../../../../infra/runtime/settings/core.ts";
import {
  type Environment,
  requireSetting,
  SETTING_GROUPS,
  type Settings,
} from "../../../../infra/runtime/settings/index.ts";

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

/** BOOTSTRAP_API_KEY, or else a key kept in the data folder, which is replaced if it has been revoked. */
export async function operatorKey(folder: DataFolder, settings: Settings, log: Logger): Promise<string> {
  const db = openDatabase(requireSetting(settings, "DATABASE_URL"));
  try {
    await assertMigrated(db);
    for (const key of [settings.BOOTSTRAP_API_KEY, folder.savedSecret("apiKey")]) {
      if (!key) continue;
      await seedOperatorKey(db, key);
      if (await findActiveKey(db, key)) return key;
      const which = key === settings.BOOTSTRAP_API_KEY ? "BOOTSTRAP_API_KEY" : "The data folder's API key";
      log.warn(`${which} has been revoked, so another is used`);
    }
    const key = folder.saveSecret("apiKey", generateKey());
    await seedOperatorKey(db, key);
    return key;
  } finally {
    await db.close();
  }
}
