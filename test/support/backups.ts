import { withDatabase } from "./databases.ts";
import { testServers } from "./sandbox.ts";

/** A sandbox's database can be copied, put back and dropped while nothing is connected to it. */
export function backupsOf({ name }) {
  const run = (...statements) =>
    withDatabase(testServers().databaseUrl, async (db) => {
      for (const sql of statements) await db.query(sql);
    });
  const drop = `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`;
  return {
    take: () => run(`CREATE DATABASE ${name}_backup TEMPLATE ${name}`),
    restore: () => run(drop, `ALTER DATABASE ${name}_backup RENAME TO ${name}`),
    drop: () => run(drop),
  };
}
