// What a run starts beside the servers. The services reach those through proxies; the run itself goes direct.
import { EventEmitter } from "node:events";
import { join } from "node:path";
import { pino } from "pino";
import { openDatabase } from "../../db/database.ts";
import { openBus } from "../../infra/kafka/bus.ts";
import { patiently } from "../../infra/runtime/patience.ts";
import { readSettings } from "../../infra/runtime/settings/index.ts";
import { until } from "../support/pipeline.ts";
import { createSandbox } from "../support/sandbox.ts";
import { startCopy } from "./copy.ts";
import { startKafkaProxies } from "./kafka-proxy.ts";
import { startRecorder, startSites } from "./outside.ts";
import { startPostgresProxy } from "./postgres-proxy.ts";

const SETTINGS = { FRESHET_PARTITIONS: "4", FRESHET_LOG_LEVEL: process.env.FRESHET_LOG_LEVEL ?? "info" };
const START_MS = 300_000;

const silent = pino({ level: "silent" });
const isReady = ({ url }) =>
  fetch(`${url}/readyz`).then(
    (response) => response.ok,
    () => false,
  );

/** `processes` lists the services of each process. `defer` is given whatever must be undone, in the order of starting. */
export async function startRig({ folder, workload, servers, processes, defer, launch = startCopy }) {
  const own = (started) => {
    defer(started.stop);
    return started;
  };
  const { addresses } = servers;
  const sandbox = await createSandbox({ env: SETTINGS, servers: addresses });
  // The run's own servers go with their folder, and may be broken by then.
  if (!servers.postgres) defer(sandbox.remove);
  const db = openDatabase(sandbox.env.DATABASE_URL);
  defer(db.close);
  const replicas = String(addresses.brokers.split(",").length);
  const bus = await openBus(readSettings({ ...sandbox.env, FRESHET_REPLICATION: replicas }), silent);
  defer(bus.close);
  const insist = (attempt) => patiently(silent, AbortSignal.timeout(START_MS), attempt);
  await insist(() => bus.admin.createMissingTopics());

  const writes = new EventEmitter().setMaxListeners(0);
  const kafkaProxies = await startKafkaProxies(addresses.brokers, (...write) => writes.emit("kafka", ...write));
  kafkaProxies.forEach(own);
  const sites = own(await startSites(workload));
  const recorder = own(await startRecorder(workload));
  const crashes: string[] = [];
  const copies: any[] = [];
  // One for each process, since a connection does not say whose it is.
  const postgresProxies: any[] = [];
  for (const [index, services] of processes.entries()) {
    const proxy = own(
      await startPostgresProxy(sandbox.env.DATABASE_URL, (sql) => writes.emit("postgres", copies[index]?.pid(), sql)),
    );
    postgresProxies.push(proxy);
    const env = {
      ...sandbox.env,
      KAFKA_BROKERS: kafkaProxies.map(({ address }) => address).join(","),
      DATABASE_URL: proxy.url,
    };
    const logFile = join(folder, `${services[0]}-${index}.log`);
    const copy = await launch(services, env, logFile, (said) => crashes.push(said));
    defer(() => copy.end("SIGKILL"));
    copies.push(copy);
  }
  async function ready() {
    for (const copy of copies) await until(() => isReady(copy), { timeoutMs: START_MS, everyMs: 250 });
  }
  await ready();

  const copiesOf = (service) => copies.filter((copy) => copy.services.includes(service));
  const links = { kafkaProxies, postgresProxies, writes };
  return { ...servers, ...links, folder, sandbox, db, bus, insist, sites, recorder, crashes, copies, copiesOf, ready };
}
