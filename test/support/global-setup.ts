import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepareKafka } from "../../infra/local/kafka.ts";
import { startPostgres } from "../../infra/local/postgres.ts";
import { findPostgres } from "../../infra/local/tools.ts";
import { packageFile } from "../../infra/runtime/package-root.ts";
import { createTemplate } from "./databases.ts";

interface TestServer {
  address: string;
  stop(): Promise<unknown>;
}
type Provider = Record<"kafka" | "postgres", () => Promise<TestServer>>;

const VARIABLES = { kafka: "FRESHET_TEST_KAFKA_BROKERS", postgres: "FRESHET_TEST_DATABASE_URL" } as const;
// The data is thrown away, so nothing needs to reach the disk.
const POSTGRES_SETTINGS = {
  max_connections: 400,
  fsync: "off",
  full_page_writes: "off",
  wal_level: "minimal",
  max_wal_senders: 0,
};
// A test of erasure waits for compaction, and by default the cleaner looks for work every 15 s.
const CLEANER_BACKOFF_MS = 1000;
const SCRATCH_BYTES = 4 * 2 ** 30;

/** Builds dist/ if it is stale, provides whichever server the two variables do not name, and migrates one database. */
export default async function setup() {
  execFileSync(process.execPath, [packageFile("infra/local/prepare.mjs")], { stdio: "inherit" });
  const stopServers = await startServers();
  const dropTemplate = await createTemplate(process.env[VARIABLES.postgres]).catch(async (error) => {
    await stopServers();
    throw error;
  });
  return () => dropTemplate().finally(stopServers);
}

async function startServers() {
  const missing = (["kafka", "postgres"] as const).filter((name) => !process.env[VARIABLES[name]]);
  if (missing.length === 0) return async () => {};

  const folder = mkdtempSync(join(scratchFolder(), "freshet-test-"));
  const provider = (await dockerAnswers()) ? containers : launchers(folder);
  const servers: TestServer[] = [];
  const discard = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  // Ctrl-C skips the teardown, and the folder may be holding memory.
  process.once("exit", discard);
  async function stop() {
    await Promise.all(servers.map((server) => server.stop()));
    discard();
  }
  const starts = missing.map(async (name) => {
    const server = await provider[name]();
    servers.push(server);
    process.env[VARIABLES[name]] = server.address;
  });
  await Promise.allSettled(starts);
  await Promise.all(starts).catch(async (error) => {
    await stop();
    throw error;
  });
  return stop;
}

/** In memory if there is room. Kafka syncs files for each topic that is made or deleted, whatever its settings say. */
function scratchFolder() {
  const memory = existsSync("/dev/shm") && statfsSync("/dev/shm");
  return memory && memory.bavail * memory.bsize >= SCRATCH_BYTES ? "/dev/shm" : tmpdir();
}

async function dockerAnswers(): Promise<boolean> {
  if (spawnSync("docker", ["info"], { stdio: "ignore", timeout: 10_000 }).status !== 0) return false;
  // The client can know of an engine, through a context, that testcontainers cannot find.
  const { getContainerRuntimeClient } = await import("testcontainers");
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

const containers: Provider = {
  async kafka() {
    const { KafkaContainer } = await import("@testcontainers/kafka");
    const kafka = await new KafkaContainer("confluentinc/cp-kafka:8.0.0")
      .withEnvironment({
        KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false",
        KAFKA_LOG_CLEANER_BACKOFF_MS: String(CLEANER_BACKOFF_MS),
      })
      .start();
    return { address: `${kafka.getHost()}:${kafka.getMappedPort(9093)}`, stop: () => kafka.stop() };
  },
  async postgres() {
    const { PostgreSqlContainer } = await import("@testcontainers/postgresql");
    const flags = Object.entries(POSTGRES_SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    // A test of backups runs this machine's pg_dump, which refuses a newer server.
    const version = execFileSync(join(await findPostgres(undefined), "postgres"), ["--version"], { encoding: "utf8" });
    const postgres = await new PostgreSqlContainer(`postgres:${/\d+/.exec(version)}`)
      .withCommand(["postgres", ...flags])
      .start();
    return { address: postgres.getConnectionUri(), stop: () => postgres.stop() };
  },
};

const launchers = (folder: string): Provider => ({
  async kafka() {
    const properties = {
      "log.flush.interval.messages": Number.MAX_SAFE_INTEGER,
      "log.cleaner.backoff.ms": CLEANER_BACKOFF_MS,
    };
    const kafka = await prepareKafka({ folder: join(folder, "kafka"), heapMegabytes: 1024, properties });
    // The broker would log dozens of lines for each topic and group, of which the tests make hundreds.
    appendFileSync(join(folder, "kafka/log4j2.properties"), "rootLogger.level = WARN\n");
    await kafka.start();
    return { address: kafka.brokers, stop: () => kafka.kill() };
  },
  async postgres() {
    const postgres = await startPostgres({ folder: join(folder, "postgres"), settings: POSTGRES_SETTINGS });
    return { address: postgres.url, stop: () => postgres.stop() };
  },
});
