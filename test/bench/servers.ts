import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startKafka } from "../../infra/local/kafka.ts";
import { startPostgres } from "../../infra/local/postgres.ts";

/**
 * Kafka and PostgreSQL exactly as `freshet up` runs them, fsync included, unless the tests' two variables name others.
 * `createSandbox` then finds them through those variables.
 */
export async function startBenchServers() {
  if (process.env.FRESHET_TEST_KAFKA_BROKERS && process.env.FRESHET_TEST_DATABASE_URL) {
    return { pids: {}, stop: async () => undefined };
  }
  const folder = mkdtempSync(join(tmpdir(), "freshet-bench-"));
  const kafka = await startKafka({ folder: join(folder, "kafka") });
  const postgres = await startPostgres({ folder: join(folder, "postgres") });
  process.env.FRESHET_TEST_KAFKA_BROKERS = kafka.brokers;
  process.env.FRESHET_TEST_DATABASE_URL = postgres.url;
  return {
    pids: { kafka: kafka.pid, postgres: postgres.pid },
    async stop() {
      await Promise.all([kafka.stop(), postgres.stop()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
