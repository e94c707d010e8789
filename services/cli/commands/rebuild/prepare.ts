import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { describeServer } from "../../../../db/server.ts";
import type { Bus } from "../../../../infra/kafka/bus.ts";
import { assertSchemaIdsMatch } from "../../../../infra/kafka/registry-check.ts";
import { run } from "../../../../infra/local/run.ts";
import { findPostgres } from "../../../../infra/local/tools.ts";
import { pause } from "../../../../infra/runtime/patience.ts";
import { READERS } from "../../../../schemas/stages.ts";

// A consumer that was killed stays in its group until its session runs out.
const LEAVING_MS = 10_000;
const FIRST_TOPICS: string[] = ["snapshots", "items", "changes", "sources", "alerts"];

/** With another registry than they were written with, every record would be passed over as unreadable. */
export async function assertTopicsReadable(bus: Bus): Promise<void> {
  const missing = (await bus.admin.checkTopics()).filter(({ message }) => message.includes("does not exist"));
  // Topics that 0.1.0 made lack the later ones.
  const isUpgrade = missing.length > 0 && missing.every(({ topic }) => !FIRST_TOPICS.includes(topic));
  if (isUpgrade) await bus.admin.createMissingTopics();
  if (isUpgrade || missing.length === 0) return assertSchemaIdsMatch(bus);
  const names = missing.map(({ topic }) => bus.topicName(topic)).join(", ");
  throw new Error(`Kafka has no ${names}. Check KAFKA_BROKERS and FRESHET_TOPIC_PREFIX.`);
}

export async function assertServicesStopped(bus: Bus, signal: AbortSignal): Promise<void> {
  for (const deadline = Date.now() + LEAVING_MS; ; await pause(500, signal)) {
    const members = await Promise.all(READERS.map((stage) => bus.admin.members(stage)));
    const running = READERS.filter((_, index) => members[index]);
    if (running.length === 0) return;
    if (Date.now() >= deadline || signal.aborted) {
      throw new Error(`Stop freshet's services first. These are still running: ${running.join(", ")}.`);
    }
  }
}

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
  const password = url.searchParams.get("password") || decodeURIComponent(url.password);
  const env = { ...process.env, ...(password && { PGPASSWORD: password }) };
  url.password = "";
  // `searchParams` would write each space as a plus sign, which libpq does not read back.
  url.search = url.search
    .slice(1)
    .split("&")
    .filter((pair) => !pair.startsWith("password="))
    .join("&");
  await run(program, ["--single-transaction", "--no-owner", "--no-acl", `--dbname=${url}`, resolve(file)], { env });
}
