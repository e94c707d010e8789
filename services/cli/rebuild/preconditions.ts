import pg from "pg";
import { openDatabase } from "../../../db/database.ts";
import type { Bus } from "../../../infra/kafka/bus.ts";
import { assertSchemaIdsMatch } from "../../../infra/kafka/registry-check.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import { TOPIC_NAMES, TOPICS } from "../../../schemas/topics.ts";

// A consumer that was killed stays in its group until its session runs out.
const LEAVING_MS = 10_000;
const NO_SUCH_DATABASE = "3D000";

/** With another registry than they were written with, every record would be passed over as unreadable. */
export async function assertTopicsReadable(bus: Bus): Promise<void> {
  const missing = (await bus.admin.checkTopics()).filter(({ message }) => message.includes("does not exist"));
  if (missing.length === 0) return assertSchemaIdsMatch(bus);
  const names = missing.map(({ topic }) => bus.topicName(topic)).join(", ");
  throw new Error(`Kafka has no ${names}. Check KAFKA_BROKERS and FRESHET_TOPIC_PREFIX.`);
}

export async function assertServicesStopped(bus: Bus, signal: AbortSignal): Promise<void> {
  const services = TOPIC_NAMES.flatMap((topic) => TOPICS[topic].reader ?? []);
  for (const deadline = Date.now() + LEAVING_MS; ; await pause(500, signal)) {
    const members = await Promise.all(services.map((service) => bus.admin.members(service)));
    const running = services.filter((_, index) => members[index]);
    if (running.length === 0) return;
    if (Date.now() >= deadline || signal.aborted) {
      throw new Error(`Stop freshet's services first. These are still running: ${running.join(", ")}.`);
    }
  }
}

/** Makes the database that the address names, if it has been dropped. Returns its name if so. */
export async function createIfDropped(databaseUrl: string): Promise<string | undefined> {
  const run = (url: string, sql: string) => {
    const db = openDatabase(url);
    return db.query(sql).finally(db.close);
  };
  try {
    await run(databaseUrl, "SELECT");
    return undefined;
  } catch (error) {
    const url = URL.parse(databaseUrl);
    const { cause } = error as Error;
    if (!url || !(cause instanceof pg.DatabaseError) || cause.code !== NO_SUCH_DATABASE) throw error;
    const name = decodeURIComponent(url.pathname.slice(1));
    url.pathname = "/postgres";
    const create = `CREATE DATABASE ${pg.escapeIdentifier(name)} ENCODING 'UTF8' TEMPLATE template0`;
    // A user who may not create it is best served by hearing that it is missing.
    await run(url.href, create).catch(() => Promise.reject(error));
    return name;
  }
}
