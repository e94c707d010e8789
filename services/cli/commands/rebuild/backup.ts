import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { describeServer } from "../../../../db/server.ts";
import { run } from "../../../../infra/local/run.ts";
import { findPostgres } from "../../../../infra/local/tools.ts";

/** Loads a file that `pg_dump --format=custom` wrote into an empty database: all of it, or nothing. */
export async function restoreBackup(file: string, databaseUrl: string, isOwnServer: boolean): Promise<void> {
  if (!existsSync(file)) throw new Error(`There is no file ${file}.`);
  const { major, has_tables } = await describeServer(databaseUrl);
  if (has_tables) {
    const remedy = isOwnServer ? "Move `postgres` out of the data folder" : "Point DATABASE_URL at a new one";
    throw new Error(
      `A backup needs an empty database, and this one has freshet's tables. ${remedy}, or leave out --backup if it is loaded already.`,
    );
  }
  const program = isOwnServer ? join(await findPostgres(undefined, String(major)), "pg_restore") : "pg_restore";
  // Every user of the machine can read a process's arguments.
  const url = new URL(databaseUrl);
  const env = { ...process.env, ...(url.password && { PGPASSWORD: decodeURIComponent(url.password) }) };
  url.password = "";
  await run(program, ["--single-transaction", "--no-owner", "--no-acl", `--dbname=${url}`, resolve(file)], { env });
}
