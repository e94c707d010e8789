import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Misconfigured } from "../infra/runtime/errors.ts";
import { packageFile } from "../infra/runtime/package-root.ts";
import { pause } from "../infra/runtime/patience.ts";
import { type Database, onlyRow, type Queryable } from "./database.ts";
import { closeToPublicRoles } from "./public-roles.ts";

export const MIGRATION_LOCK = 728314509;
const OLDEST_POSTGRES = 14;

export interface Migration {
  version: string;
  checksum: string;
  sql: string;
}

type Applied = Omit<Migration, "sql">;

export function readMigrations(folder = packageFile("db/migrations")): Migration[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".sql"))
    .sort()
    .map((file) => {
      const sql = readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n");
      return { version: file.slice(0, -".sql".length), checksum: hash("sha256", sql), sql };
    });
}

/** The migrations still to run. Throws if the database has one that these files do not, or had it in another form. */
function pendingMigrations(migrations: Migration[], applied: Applied[]): Migration[] {
  for (const { version, checksum } of applied) {
    const file = migrations.find((migration) => migration.version === version);
    if (!file) {
      throw new Misconfigured(`The database is ahead of this freshet: it has migration ${version}. Upgrade freshet.`);
    }
    if (file.checksum !== checksum) {
      const next = Math.max(...migrations.map((migration) => Number.parseInt(migration.version, 10))) + 1;
      throw new Misconfigured(
        `MIGRATION_CHECKSUM_MISMATCH: ${version}.sql has changed since it was applied. ` +
          `Restore it, and put the change in a new file numbered ${String(next).padStart(4, "0")}.`,
      );
    }
  }
  return migrations.filter(({ version }) => !applied.some((done) => done.version === version));
}

async function appliedMigrations(db: Queryable): Promise<Applied[]> {
  const { exists } = onlyRow(
    await db.query<{ exists: boolean }>("SELECT to_regclass('schema_migrations') IS NOT NULL AS exists"),
  );
  return exists ? db.query<Applied>("SELECT version, checksum FROM schema_migrations") : [];
}

async function assertNewEnough(db: Queryable): Promise<void> {
  const sql = "SELECT current_setting('server_version_num')::integer / 10000 AS major";
  const { major } = onlyRow(await db.query<{ major: number }>(sql));
  if (major < OLDEST_POSTGRES) {
    throw new Misconfigured(`freshet needs PostgreSQL ${OLDEST_POSTGRES} or later, and this server is ${major}.`);
  }
}

async function takeLock(connection: Queryable, timeoutMs: number): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  const sql = "SELECT pg_try_advisory_lock($1) AS taken";
  while (!onlyRow(await connection.query<{ taken: boolean }>(sql, [MIGRATION_LOCK])).taken) {
    if (Date.now() >= deadline) {
      throw new Misconfigured(`MIGRATION_LOCK_TIMEOUT: another migration has held the lock for ${timeoutMs / 1000} s.`);
    }
    await pause(100);
  }
}

/** Claiming the version first means that even without the lock, the loser of a race skips the file. */
function apply(db: Database, { version, checksum, sql }: Migration): Promise<boolean> {
  return db.transaction(async (tx) => {
    const claimed = await tx.query(
      "INSERT INTO schema_migrations (version, checksum) VALUES ($1, $2) ON CONFLICT (version) DO NOTHING RETURNING version",
      [version, checksum],
    );
    if (claimed.length === 0) return false;
    await tx.query(sql);
    await closeToPublicRoles(tx, [{ sql }]);
    return true;
  });
}

/** Applies each pending migration in a transaction of its own, and returns their versions. */
export function migrate(
  db: Database,
  { migrations = readMigrations(), lockTimeoutMs = 60_000 } = {},
): Promise<string[]> {
  return db.session(async (lockHolder) => {
    await assertNewEnough(lockHolder);
    // Holding the lock inside a transaction keeps it on one server connection, even behind a pooler.
    await lockHolder.query("BEGIN");
    await takeLock(lockHolder, lockTimeoutMs);
    try {
      await db.query(`CREATE TABLE IF NOT EXISTS schema_migrations (
        version text PRIMARY KEY,
        checksum text NOT NULL,
        applied_at timestamptz NOT NULL DEFAULT now()
      )`);
      const applied: string[] = [];
      for (const migration of pendingMigrations(migrations, await appliedMigrations(db))) {
        if (await apply(db, migration)) applied.push(migration.version);
      }
      // A restored backup has been given the default privileges anew.
      await closeToPublicRoles(db, migrations);
      return applied;
    } finally {
      await lockHolder.query(`SELECT pg_advisory_unlock(${MIGRATION_LOCK}); COMMIT`);
    }
  });
}

export async function assertMigrated(db: Queryable, migrations = readMigrations()): Promise<void> {
  const [next] = pendingMigrations(migrations, await appliedMigrations(db));
  if (next) {
    await assertNewEnough(db);
    throw new Misconfigured(`The database is behind this freshet: it lacks ${next.version}. Run \`freshet migrate\`.`);
  }
}
