// The loss of the database, and the way back that docs/operations.md gives.
import { delimiter, join } from "node:path";
import { describeServer } from "../../db/server.ts";
import { run } from "../../infra/local/run.ts";
import { findPostgres } from "../../infra/local/tools.ts";
import { runCli } from "../support/cli.ts";
import { dropDatabase } from "../support/databases.ts";

const toolsOf = async ({ addresses }) =>
  findPostgres(undefined, String((await describeServer(addresses.databaseUrl)).major));

const backupOf = ({ folder }) => join(folder, "freshet.dump");

export async function backUp(rig) {
  const args = ["--format=custom", `--file=${backupOf(rig)}`, rig.sandbox.env.DATABASE_URL];
  await run(join(await toolsOf(rig), "pg_dump"), args);
}

/** Stops every service and drops the database. */
export async function loseDatabase({ copies, addresses, sandbox }) {
  await Promise.all(copies.map((copy) => copy.end("SIGTERM")));
  await dropDatabase(addresses.databaseUrl, sandbox.name);
}

export async function rebuildOnBackup(rig) {
  const PATH = `${await toolsOf(rig)}${delimiter}${process.env.PATH}`;
  const { code, stderr } = await runCli(["rebuild", "--backup", backupOf(rig)], { ...rig.sandbox.env, PATH });
  if (code !== 0) throw new Error(`freshet rebuild exited with ${code}: ${stderr}`);
  for (const copy of rig.copies) await copy.start();
  await rig.ready();
}

/** What `freshet rebuild --check` objects to. */
export async function differencesFromTopics({ sandbox }): Promise<string[]> {
  const { code, stdout, stderr } = await runCli(["rebuild", "--check"], sandbox.env);
  return code === 0 ? [] : `${stdout}${stderr}`.trim().split("\n");
}
