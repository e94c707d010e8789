import { usingDatabase } from "../../../db/database.ts";
import { seedOperatorKey } from "../../../db/keys/keys.ts";
import { migrate } from "../../../db/migrate.ts";
import { requireSetting, type Settings } from "../../../infra/runtime/settings/index.ts";

/** Migrates, stores the bootstrap key if one is set, and returns the versions that were applied. */
export function prepareDatabase(settings: Settings): Promise<string[]> {
  return usingDatabase(requireSetting(settings, "DATABASE_URL"), async (db) => {
    const applied = await migrate(db);
    if (settings.BOOTSTRAP_API_KEY) await seedOperatorKey(db, settings.BOOTSTRAP_API_KEY);
    return applied;
  });
}
