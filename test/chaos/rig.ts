// Everything that a run starts. The services reach Kafka and PostgreSQL through proxies; the run itself goes direct.
import { EventEmitter } from "node:events";
import { join } from "node:path";
import { pino } from "pino";
import { openDatabase } from "../../db/database.ts";
import { openBus } from "../../infra/kafka/bus.ts";
import { startKafkaCluster } from "../../infra/local/kafka.ts";
import { startPostgres } from "../../infra/local/postgres.ts";
import { patiently } from "../../infra/runtime/patience.ts";
import { readSettings } from "../../infra/runtime/settings/index.ts";
import { until } from "../support/pipeline.ts";
import { createSandbox } from "../support/sandbox.ts";
import { startCopy } from "./copy.ts";
import { mountDisk } from "./disk.ts";
import { startKafkaProxies } from "./kafka-proxy.ts";
import { startRecorder, startSites } from "./outside.ts";
import { startPostgresProxy } from "./postgres-proxy.ts";

const SETTINGS = { FRESHET_PARTITIONS: "4", FRESHET_LOG_LEVEL: process.env.FRESHET_LOG_LEVEL ?? "info" };
// Several partitions spread the groups' coordinators over the brokers.
const BROKER = { "offsets.topic.num.partitions": 3, "log.index.size.max.bytes": 1024 * 1024 };
const POSTGRES = { max_connections: 300, shared_buffers: "64MB", max_wal_size: "128MB" };
const START_MS = 300_000;

const silent = pino({ level: "silent" });
const isReady = ({ url }) =>
  fetch(`${url}/readyz`).then(
    (response) => response.ok,
    () => false,
  );

/** `processes` lists the services of each process. `defer` is given whatever must be undone, in the order of starting. */
export async function startRig({ folder, workload, brokers, processes, smallDisks, defer }) {
  const own = (started) => {
    defer(started.stop);
    return started;
  };
  function disk(...path) {
    const mounted = smallDisks ? mountDisk(join(folder, ...path)) : undefined;
    if (mounted) defer(mounted.unmount);
    return mounted;
  }
  const disks = { postgres: disk("postgres"), broker: disk("kafka", "1") };
  const postgres = await startPostgres({ folder: join(folder, "postgres"), settings: POSTGRES });
  defer(() => postgres.stop());
  const kafka = own(
    await startKafkaCluster({ folder: join(folder, "kafka"), size: brokers, heapMegabytes: 256, properties: BROKER }),
  );

  const sandbox = await createSandbox({
    env: SETTINGS,
    servers: { brokers: kafka.brokers, databaseUrl: postgres.url },
  });
  const db = openDatabase(sandbox.env.DATABASE_URL);
  defer(db.close);
  const bus = await openBus(readSettings({ ...sandbox.env, FRESHET_REPLICATION: String(brokers) }), silent);
  defer(bus.close);
  const insist = (attempt) => patiently(silent, AbortSignal.timeout(START_MS), attempt);
  await insist(() => bus.admin.createMissingTopics());

  const writes = new EventEmitter().setMaxListeners(0);
  const kafkaProxies = (await startKafkaProxies(kafka.brokers, (...write) => writes.emit("write", ...write))).map(own);
  const postgresProxy = own(await startPostgresProxy(sandbox.env.DATABASE_URL));
  const env = {
    ...sandbox.env,
    KAFKA_BROKERS: kafkaProxies.map(({ address }) => address).join(","),
    DATABASE_URL: postgresProxy.url,
  };

  const sites = own(await startSites(workload));
  const recorder = own(await startRecorder(workload));
  const crashes: string[] = [];
  const copies: any[] = [];
  for (const [index, services] of processes.entries()) {
    const logFile = join(folder, `${services[0]}-${index}.log`);
    const copy = await startCopy(services, env, logFile, (said) => crashes.push(said));
    defer(() => copy.end("SIGKILL"));
    copies.push(copy);
  }
  for (const copy of copies) await until(() => isReady(copy), { timeoutMs: START_MS, everyMs: 250 });

  const copiesOf = (service) => copies.filter((copy) => copy.services.includes(service));
  const servers = { postgres, brokers: kafka.nodes, disks, kafkaProxies, postgresProxy };
  return { ...servers, db, bus, insist, writes, sites, recorder, crashes, copies, copiesOf };
}
