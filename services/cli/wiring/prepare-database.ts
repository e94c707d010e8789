import { openDatabase } from "../../../db/database.ts";
import { seedOperatorKey } from "../../../db/keys/keys.ts";
import { migrate } from "../../../db/migrate.ts";
import { requireSetting, type Settings } from "../../../infra/runtime/settings/index.ts";

/** Migrates, stores the bootstrap key if one is set, and returns the versions that were applied. */
export async function prepareDatabase(settings: Settings): Promise<string[]> {
  const db = openDatabase(requireSetting(settings, "DATABASE_URL"));
  try {
    const applied = await migrate(db);
    if (settings.BOOTSTRAP_API_KEY) await seedOperatorKey(db, settings.BOOTSTRAP_API_KEY);
    return applied;
  } finally {
    await db.close();
  }
}
