import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { openDatabase } from "../../db/database.ts";
import { generateKey } from "../../db/keys/keys.ts";
import { openBus } from "../../infra/kafka/bus.ts";
import { readSettings } from "../../infra/runtime/settings/index.ts";
import { prepareDatabase } from "../../services/cli/wiring/prepare-database.ts";

export const testServers = () => ({
  brokers: process.env.FRESHET_TEST_KAFKA_BROKERS!,
  databaseUrl: process.env.FRESHET_TEST_DATABASE_URL!,
});

/** A database and a topic prefix of one's own, and the settings that lead to them. */
export async function createSandbox({ env: extra = {}, migrated = true, servers = testServers() } = {}) {
  const name = `t${randomBytes(6).toString("hex")}`;
  const asSuperuser = async (sql) => {
    const db = openDatabase(servers.databaseUrl);
    await db.query(sql).finally(db.close);
  };
  await asSuperuser(`CREATE DATABASE ${name}`);
  const url = new URL(servers.databaseUrl);
  url.pathname = `/${name}`;
  const env: Record<string, string> = {
    KAFKA_BROKERS: servers.brokers,
    DATABASE_URL: url.href,
    BOOTSTRAP_API_KEY: generateKey(),
    TENANT_SECRETS_MASTER_KEY: randomBytes(32).toString("hex"),
    FRESHET_TOPIC_PREFIX: `${name}.`,
    FRESHET_PARTITIONS: "2",
    FRESHET_PORT: "0",
    FRESHET_ALLOW_PRIVATE: "127.0.0.0/8",
    FRESHET_LOG_LEVEL: process.env.FRESHET_LOG_LEVEL ?? "error",
    ...extra,
  };
  if (migrated) await prepareDatabase(readSettings(env));

  async function remove() {
    const bus = await openBus(
      readSettings({ KAFKA_BROKERS: servers.brokers, FRESHET_TOPIC_PREFIX: env.FRESHET_TOPIC_PREFIX }),
      pino({ level: "silent" }),
    );
    // A sandbox in which no service ran has no topics.
    await bus.admin.deleteTopics().catch(() => undefined);
    await bus.close();
    await asSuperuser(`DROP DATABASE ${name} WITH (FORCE)`);
  }
  return { name, env, key: env.BOOTSTRAP_API_KEY, remove };
}
