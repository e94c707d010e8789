import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { generateKey } from "../../db/keys/keys.ts";
import { openBus } from "../../infra/kafka/bus.ts";
import { readSettings } from "../../infra/runtime/settings/index.ts";
import { prepareDatabase } from "../../services/cli/wiring/prepare-database.ts";
import { createDatabase, dropDatabase } from "./databases.ts";

export const testServers = () => ({
  brokers: process.env.FRESHET_TEST_KAFKA_BROKERS!,
  databaseUrl: process.env.FRESHET_TEST_DATABASE_URL!,
});

/** A database and a topic prefix of one's own, and the settings that lead to them. */
export async function createSandbox({ env: extra = {}, migrated = true, servers = testServers() } = {}) {
  const name = `t${randomBytes(6).toString("hex")}`;
  const isOnTestServer = servers.databaseUrl === testServers().databaseUrl;
  const template = migrated && isOnTestServer ? process.env.FRESHET_TEST_TEMPLATE : undefined;
  const databaseUrl = await createDatabase(servers.databaseUrl, name, template);
  const env: Record<string, string> = {
    KAFKA_BROKERS: servers.brokers,
    DATABASE_URL: databaseUrl,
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
    await dropDatabase(servers.databaseUrl, name);
  }
  return { name, env, key: env.BOOTSTRAP_API_KEY, remove };
}
