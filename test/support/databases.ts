import { randomBytes } from "node:crypto";
import { openDatabase } from "../../db/database.ts";
import { migrate } from "../../db/migrate.ts";
import { describeServer } from "../../db/server.ts";

export async function withDatabase(url, work) {
  const db = openDatabase(url);
  return work(db).finally(db.close);
}

/** A row for each of this database's sessions that is waiting for a lock. */
export const lockWaiters = (db) =>
  db.query("SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");

/** Gives the new database's address. */
export async function createDatabase(serverUrl, name, template?) {
  let sql = `CREATE DATABASE ${name}`;
  if (template) sql += ` TEMPLATE ${template}`;
  // From version 15 the default is to copy through the write-ahead log, which takes twice the work.
  if (template && (await describeServer(serverUrl)).major >= 15) sql += " STRATEGY file_copy";
  await withDatabase(serverUrl, (db) => db.query(sql));
  return Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
}

export const dropDatabase = (serverUrl, name) =>
  withDatabase(serverUrl, (db) => db.query(`DROP DATABASE ${name} WITH (FORCE)`));

/** Migrates a database for sandboxes to copy, which is quicker than migrating each. Gives a function that drops it. */
export async function createTemplate(serverUrl) {
  const name = `template_${randomBytes(6).toString("hex")}`;
  await withDatabase(await createDatabase(serverUrl, name), migrate);
  process.env.FRESHET_TEST_TEMPLATE = name;
  return () => dropDatabase(serverUrl, name);
}
