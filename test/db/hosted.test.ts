import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../db/database.ts";
import { migrate, readMigrations } from "../../db/migrate.ts";
import { sortError } from "../../infra/runtime/errors.ts";
import { createSandbox } from "../support/sandbox.ts";

async function emptyDatabase(options = "") {
  const sandbox = await createSandbox({ migrated: false });
  const db = openDatabase(sandbox.env.DATABASE_URL + options);
  onTestFinished(() => db.close().then(sandbox.remove));
  return db;
}

test.each([
  ["Unable to check out process from the pool due to timeout", "retry"],
  ["Max client connections reached", "retry"],
  ["Tenant or user not found", "stop"],
])("a pooler's fatal XX000, %s, is never a record's fault", async (message, outcome) => {
  const fields = Buffer.from(`SFATAL\0CXX000\0M${message}\0\0`);
  const refusal = Buffer.concat([Buffer.from("E"), Buffer.from([0, 0, 0, fields.length + 4]), fields]);
  const pooler = createServer((socket) => socket.once("data", () => socket.end(refusal))).listen(0, "127.0.0.1");
  await once(pooler, "listening");
  const db = openDatabase(`postgres://user@127.0.0.1:${(pooler.address() as any).port}/db`);
  onTestFinished(() => db.close().then(() => void pooler.close()));
  expect(await db.query("SELECT").catch(sortError)).toBe(outcome);
});

test("Supabase's anonymous role loses its default grants on all that is freshet's, and on nothing else", async () => {
  const db = await emptyDatabase();
  await db.query(`
    DO $$ BEGIN CREATE ROLE anon; EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$;
    ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO anon;
    ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO anon;
    CREATE TABLE theirs (n integer)`);
  await migrate(db, { migrations: readMigrations().slice(0, 12) });
  // As the release that had only these migrations left it.
  await db.query(
    "GRANT ALL ON ALL TABLES IN SCHEMA public TO anon; GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO anon",
  );
  await migrate(db);
  const open = "SELECT DISTINCT relname FROM pg_class, aclexplode(relacl) WHERE grantee = 'anon'::regrole";
  expect(await db.query(open)).toEqual([{ relname: "theirs" }]);
});

test("a server that is too old is told the version that is needed, and left untouched", async () => {
  const db = await emptyDatabase(`?options=${encodeURIComponent("-c search_path=public,pg_catalog")}`);
  await db.query("CREATE FUNCTION current_setting(text) RETURNS text LANGUAGE sql AS $$ SELECT '130023' $$");
  await expect(migrate(db)).rejects.toThrow("needs PostgreSQL 14 or later, and this server is 13");
  expect(await db.query("SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
});
