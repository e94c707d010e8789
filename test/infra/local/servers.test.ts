import { spawn } from "node:child_process";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../../../infra/local/postgres.ts";
import { LocalServer } from "../../../infra/local/server.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();

async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

test("PostgreSQL wants its password, listens on loopback, syncs, and keeps a commit through kill -9", async () => {
  const postgres = await startPostgres({ folder: newFolder(), password: "p@ss word/1" });
  onTestFinished(() => postgres.stop());
  await query(postgres.url, "CREATE TABLE kept AS SELECT lower('ÄÖ') AS text");
  await postgres.kill();
  await postgres.start();

  const sql = "SELECT text, current_setting('listen_addresses') AS host, current_setting('fsync') AS fsync FROM kept";
  expect(await query(postgres.url, sql)).toEqual([{ text: "äö", host: "127.0.0.1", fsync: "on" }]);
  const wrong = Object.assign(new URL(postgres.url), { password: "wrong" });
  await expect(query(wrong.href, "SELECT")).rejects.toThrow("password authentication failed");
});

test("a server that cannot start is reported with what it said", async () => {
  const server = new LocalServer({
    name: "Example",
    folder: newFolder(),
    spawn: (output) => spawn("sh", ["-c", "echo No space left; exit 3"], { stdio: ["ignore", output, output] }),
    isReady: async () => false,
    stopPlan: [],
  });
  await expect(server.start()).rejects.toThrow(/Example did not start \(exit 3\).*\nNo space left/);
});
