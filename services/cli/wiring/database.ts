import { type Database, usingDatabase } from "../../../db/database.ts";
import { assertMigrated } from "../../../db/migrate.ts";
import { readSettings, requireSetting } from "../../../infra/runtime/settings/index.ts";
import type { DataOptions } from "../options.ts";
import { findEnvironment } from "../target.ts";

/** For an operator's command that needs the database and not Kafka. */
export function withDatabase<Result>(options: DataOptions, work: (db: Database) => Promise<Result>): Promise<Result> {
  return usingDatabase(requireSetting(readSettings(findEnvironment(options)), "DATABASE_URL"), async (db) => {
    await assertMigrated(db);
    return work(db);
  });
}
