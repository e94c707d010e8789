import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { describeServer } from "../../db/server.ts";
import { findPostgres } from "../../infra/local/tools.ts";

/** The first of these programs that the machine has. Only a `*.slow.test.ts` may need one. */
export function findProgram(...names) {
  // Debian puts servers in a folder that is not on an ordinary user's PATH.
  const folders = [...process.env.PATH!.split(delimiter), "/usr/sbin"];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  if (!found) throw new Error(`This test needs ${names.join(" or ")} on PATH. On Debian, .ci/run installs it.`);
  return found;
}

/** Options for a Java program that lives only a few seconds. */
export const JAVA_QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/** The folder of pg_dump and pg_restore in the server's own version, which need not be on PATH. */
export async function postgresPrograms(databaseUrl) {
  return findPostgres(undefined, String((await describeServer(databaseUrl)).major));
}

export async function dumpDatabase(databaseUrl, file) {
  const program = join(await postgresPrograms(databaseUrl), "pg_dump");
  await promisify(execFile)(program, ["--format=custom", `--file=${file}`, databaseUrl]);
}
