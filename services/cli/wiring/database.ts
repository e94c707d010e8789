import { type Database, openDatabase } from "../../../db/database.ts";
import { assertMigrated } from "../../../db/migrate.ts";
import { readSettings, requireSetting } from "../../../infra/runtime/settings/index.ts";
import type { DataOptions } from "../options.ts";
import { findEnvironment } from "../target.ts";

/** For an operator's command that needs the database and not Kafka. */
export async function withDatabase<Result>(
  options: DataOptions,
  work: (db: Database) => Promise<Result>,
): Promise<Result> {
  const db = openDatabase(requireSetting(readSettings(findEnvironment(options)), "DATABASE_URL"));
  try {
    await assertMigrated(db);
    return await work(db);
  } finally {
    await db.close();
  }
}
