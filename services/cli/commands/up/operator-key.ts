import { findActiveKey, generateKey, seedOperatorKey } from "../../../../db/api-keys.ts";
import { openDatabase } from "../../../../db/database.ts";
import { assertMigrated } from "../../../../db/migrate.ts";
import type { DataFolder } from "../../../../infra/local/data-folder.ts";
import type { Logger } from "../../../../infra/runtime/log.ts";
import { requireSetting, type Settings } from "../../../../infra/runtime/settings/index.ts";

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
