// What is asked of a PostgreSQL server before it has freshet's tables.

import pg from "pg";
import { onlyRow, usingDatabase } from "./database.ts";

const NO_SUCH_DATABASE = "3D000";

const creating = (name: string) => `CREATE DATABASE ${pg.escapeIdentifier(name)} ENCODING 'UTF8' TEMPLATE template0`;

const runAt = <Row>(url: string, sql: string) => usingDatabase(url, (db) => db.query<Row>(sql));

export async function describeServer(databaseUrl: string): Promise<{ major: number; has_tables: boolean }> {
  const sql = `SELECT current_setting('server_version_num')::integer / 10000 AS major,
                      to_regclass('schema_migrations') IS NOT NULL AS has_tables`;
  return onlyRow(await runAt(databaseUrl, sql));
}

/** Makes the database that the address names, if it has been dropped. Returns its name if so. */
export async function createIfDropped(databaseUrl: string): Promise<string | undefined> {
  try {
    await runAt(databaseUrl, "SELECT");
    return undefined;
  } catch (error) {
    const url = URL.parse(databaseUrl);
    const { cause } = error as Error;
    if (!url || !(cause instanceof pg.DatabaseError) || cause.code !== NO_SUCH_DATABASE) throw error;
    const name = decodeURIComponent(url.pathname.slice(1));
    url.pathname = "/postgres";
    // A user who may not create it is best served by hearing that it is missing.
    await runAt(url.href, creating(name)).catch(() => Promise.reject(error));
    return name;
  }
}

/** For a server on this machine that may still be starting. It rejects with pg's own errors. */
export async function ensureLocalDatabase(address: string, name: string): Promise<void> {
  const client = new pg.Client({ connectionString: `${address}/postgres`, ssl: false, connectionTimeoutMillis: 5000 });
  client.on("error", () => undefined);
  try {
    await client.connect();
    const { rowCount } = await client.query("SELECT FROM pg_database WHERE datname = $1", [name]);
    if (rowCount === 0) await client.query(creating(name));
  } finally {
    await client.end();
  }
}
