import type { Logger } from "../runtime/log.ts";
import type { DataFolder } from "./data-folder.ts";
import { prepareKafka } from "./kafka.ts";
import { loginVariables } from "./kafka-login.ts";
import { preparePostgres } from "./postgres.ts";
import type { LocalServer } from "./server.ts";
import { keepRunning } from "./supervisor.ts";

// Not the servers' customary ports, which belong to any Kafka or PostgreSQL that the user runs or will run.
const USUAL_PORTS = { kafka: 19092, kafkaController: 19292, postgres: 15432 };

export interface LocalStack {
  /** The settings that lead to the servers that run here, passwords included. */
  addresses: Record<string, string>;
  /** Resolves when every server takes requests. From then on, one that dies is started again. */
  start(): Promise<void>;
  /** Safe at any moment, also while starting. */
  stop(): Promise<void>;
}

/** Installs and sets up, in the data folder, the servers that the user has not supplied. */
export async function prepareStack(
  folder: DataFolder,
  wanted: { kafka: boolean; postgres: boolean },
  log: Logger,
): Promise<LocalStack> {
  const port = (name: keyof typeof USUAL_PORTS) => folder.port(name, USUAL_PORTS[name]);
  // The demo holds nothing private, and any Kafka client should be able to read it at once.
  const password = wanted.kafka && !folder.isDemo ? folder.secret("kafkaPassword") : undefined;
  const ownKafka = async () =>
    prepareKafka(
      { folder: folder.serverFolder("kafka"), password },
      { port: await port("kafka"), controllerPort: await port("kafkaController") },
    );
  const ownPostgres = async () =>
    preparePostgres({
      folder: folder.serverFolder("postgres"),
      port: await port("postgres"),
      password: folder.secret("databasePassword"),
    });
  const [kafka, postgres] = await Promise.all([wanted.kafka && ownKafka(), wanted.postgres && ownPostgres()]);
  const servers: LocalServer[] = [kafka, postgres].filter((server) => server !== false);
  const stopping = new AbortController();

  return {
    addresses: {
      ...(kafka && { KAFKA_BROKERS: kafka.brokers }),
      ...(password && loginVariables(password)),
      ...(postgres && { DATABASE_URL: postgres.url }),
    },
    async start() {
      const started = servers.map((server) => server.start().then(() => keepRunning(server, log, stopping.signal)));
      await Promise.all(started);
    },
    async stop() {
      stopping.abort();
      await Promise.all(servers.map((server) => server.stop()));
    },
  };
}
