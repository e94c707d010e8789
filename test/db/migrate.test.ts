import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openDatabase } from "../../db/database.ts";
import { assertMigrated, MIGRATION_LOCK, migrate, readMigrations } from "../../db/migrate.ts";
import { runCli } from "../support/cli.ts";
import { lockWaiters } from "../support/databases.ts";
import { createSandbox } from "../support/sandbox.ts";

let sandbox;
let db;
beforeEach(async () => {
  sandbox = await createSandbox({ migrated: false });
  db = openDatabase(sandbox.env.DATABASE_URL, 10);
});
afterEach(async () => {
  await db.close();
  await sandbox.remove();
});

function files(contents) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-migrations-"));
  for (const [name, sql] of Object.entries<string>(contents)) writeFileSync(join(folder, name), sql);
  const migrations = readMigrations(folder);
  rmSync(folder, { recursive: true });
  return migrations;
}

const first = { "0001_a.sql": "CREATE TABLE a (n integer);\nINSERT INTO a VALUES (1);\n" };
const both = { "0002_b.sql": "INSERT INTO a VALUES (2);", ...first };

test("runners that start together apply each file once, in name order", async () => {
  const results = await Promise.all([1, 2, 3].map(() => migrate(db, { migrations: files(both) })));
  expect(results.flat()).toEqual(["0001_a", "0002_b"]);
  expect(await db.query("SELECT n FROM a ORDER BY n")).toEqual([{ n: 1 }, { n: 2 }]);
});

test("a version that is claimed without the lock is skipped", async () => {
  await migrate(db, { migrations: files(first) });
  const migrations = files(both);
  let racing;
  await db.transaction(async (tx) => {
    await tx.query("INSERT INTO schema_migrations (version, checksum) VALUES ($1, $2)", [
      "0002_b",
      migrations[1].checksum,
    ]);
    racing = migrate(db, { migrations });
    await expect.poll(() => lockWaiters(db)).toHaveLength(1);
  });
  expect(await racing).toEqual([]);
  expect(await db.query("SELECT n FROM a")).toEqual([{ n: 1 }]);
});

test("an edited file is refused with the next free number, but other line endings are no edit", async () => {
  await migrate(db, { migrations: files(both) });
  const windows = { ...both, "0001_a.sql": first["0001_a.sql"].replaceAll("\n", "\r\n") };
  expect(await migrate(db, { migrations: files(windows) })).toEqual([]);
  await expect(migrate(db, { migrations: files({ ...both, "0001_a.sql": "SELECT 1" }) })).rejects.toThrow(
    /MIGRATION_CHECKSUM_MISMATCH: 0001_a.*0003/,
  );
});

test("a file that fails leaves nothing of itself", async () => {
  await expect(
    migrate(db, { migrations: files({ ...first, "0002_b.sql": "INSERT INTO a VALUES (2); SELECT 1/0" }) }),
  ).rejects.toThrow(/division/);
  expect(await migrate(db, { migrations: files(both) })).toEqual(["0002_b"]);
  expect(await db.query("SELECT n FROM a")).toHaveLength(2);
});

test("a lock that is not given up ends in a timeout", async () => {
  await db.session(async (holder) => {
    await holder.query("SELECT pg_advisory_lock($1)", [MIGRATION_LOCK]);
    await expect(migrate(db, { migrations: files(first), lockTimeoutMs: 300 })).rejects.toThrow(
      "MIGRATION_LOCK_TIMEOUT",
    );
  });
});

test("a schema that is behind or ahead is refused", async () => {
  await migrate(db, { migrations: files(first) });
  await expect(assertMigrated(db, files(both))).rejects.toThrow(/behind.*0002_b/);
  await migrate(db, { migrations: files(both) });
  await expect(assertMigrated(db, files(first))).rejects.toThrow(/ahead.*0002_b/);
});

test("a service never migrates; the command does, and seeds the bootstrap key once", async () => {
  expect(await runCli(["serve", "sink"], sandbox.env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Run `freshet migrate`"),
  });
  expect((await runCli(["migrate"], sandbox.env)).stdout).toContain("0001_tenants");
  expect((await runCli(["migrate"], sandbox.env)).stdout).toContain("up to date");
  expect(await db.query("SELECT tenant_id, role FROM api_keys")).toEqual([{ tenant_id: "default", role: "operator" }]);
});
