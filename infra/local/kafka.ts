import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { packageFile } from "../runtime/package-root.ts";
import { renameDurably, writePrivateFile } from "./files.ts";
import { kafkaJars } from "./kafka-jars.ts";
import { brokerLogin, writeClientProperties } from "./kafka-login.ts";
import { claimPort, isListening, LOOPBACK } from "./ports.ts";
import { run } from "./run.ts";
import { endOrphan, LocalServer } from "./server.ts";
import { findJava, javaEnvironment } from "./tools.ts";

export interface KafkaOptions {
  /** Holds the data, settings and logs. Made if missing. */
  folder: string;
  /** Broker properties, which win over freshet's. */
  properties?: Record<string, string | number | boolean>;
  heapMegabytes?: number;
  /** A folder of classes that the properties name, such as a topic policy. */
  plugins?: string;
  /** Letters and digits. Without one, the broker is open to every account on the machine. */
  password?: string | undefined;
}

export interface KafkaPorts {
  port: number;
  controllerPort: number;
}

export type LocalKafka = LocalServer & { brokers: string };

interface Cluster {
  id: string;
  nodes: KafkaPorts[];
}

/** Java sizes a heap by the machine's memory and in time touches all of it. This one grows and shrinks with what it holds. */
const SMALL_HEAP = [
  "-Xms64m",
  "-Xmn16m",
  "-XX:SurvivorRatio=4",
  "-XX:MinHeapFreeRatio=25",
  "-XX:MaxHeapFreeRatio=30",
  "-XX:-ShrinkHeapInSteps",
];

/** A single-node broker that is not started yet. Ports that are not given are picked. */
export async function prepareKafka(options: KafkaOptions, ports?: KafkaPorts): Promise<LocalKafka> {
  const node = ports ?? (await claimPorts());
  return prepareNode(options, node, { id: newClusterId(), nodes: [node] });
}

export async function startKafka(options: KafkaOptions, ports?: KafkaPorts): Promise<LocalKafka> {
  const kafka = await prepareKafka(options, ports);
  await kafka.start();
  return kafka;
}

/** A new cluster whose nodes are each a broker and a controller, for trying what replication does. */
export async function startKafkaCluster(
  options: KafkaOptions & { size: number },
): Promise<{ brokers: string; nodes: LocalKafka[]; stop(): Promise<void> }> {
  const cluster = { id: newClusterId(), nodes: await Promise.all(Array.from({ length: options.size }, claimPorts)) };
  const nodes: LocalKafka[] = [];
  for (const node of cluster.nodes) {
    nodes.push(await prepareNode({ ...options, folder: join(options.folder, `${nodes.length + 1}`) }, node, cluster));
  }
  const stop = async () => void (await Promise.all(nodes.map((node) => node.stop())));
  try {
    await Promise.all(nodes.map((node) => node.start()));
  } catch (error) {
    await stop();
    throw error;
  }
  return { brokers: nodes.map((node) => node.brokers).join(","), nodes, stop };
}

async function claimPorts(): Promise<KafkaPorts> {
  return { port: await claimPort(), controllerPort: await claimPort() };
}

function newClusterId(): string {
  // An id that began with "-" would be read as an option.
  return randomBytes(16).toString("base64url").replace(/^-/, "A");
}

function brokerProperties(
  node: KafkaPorts,
  { nodes }: Cluster,
  password?: string,
): NonNullable<KafkaOptions["properties"]> {
  const listener = `${password ? "SASL_PLAINTEXT" : "PLAINTEXT"}://${LOOPBACK}:${node.port}`;
  const replicas = Math.min(nodes.length, 3);
  const inSync = Math.max(replicas - 1, 1);
  return {
    "process.roles": "broker,controller",
    "node.id": nodes.indexOf(node) + 1,
    "controller.quorum.voters": nodes.map((each, index) => `${index + 1}@${LOOPBACK}:${each.controllerPort}`).join(","),
    "controller.listener.names": "CONTROLLER",
    listeners: `${listener},CONTROLLER://${LOOPBACK}:${node.controllerPort}`,
    "advertised.listeners": listener,
    ...(password && brokerLogin(password)),
    // Relative, because the properties format would mangle a path with a comma or a non-Latin letter.
    "log.dirs": "data",
    "default.replication.factor": replicas,
    "min.insync.replicas": inSync,
    "offsets.topic.replication.factor": replicas,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": replicas,
    "transaction.state.log.min.isr": inSync,
    "share.coordinator.state.topic.replication.factor": replicas,
    "share.coordinator.state.topic.min.isr": inSync,
    // Kafka leaves durability to replicas. With none, only an fsync keeps an acknowledged record through a power cut.
    "log.flush.interval.messages": 1,
    // After a crash the broker waits out its own old registration.
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 500,
    "group.initial.rebalance.delay.ms": 0,
    "auto.create.topics.enable": false,
    // It is held for good, and a pass compacts 150,000 keys of a partition.
    "log.cleaner.dedupe.buffer.size": 4 * 1024 * 1024,
    // Otherwise the controller writes an empty record, with an fsync, twice a second.
    "metadata.max.idle.interval.ms": 0,
  };
}

async function prepareNode(options: KafkaOptions, node: KafkaPorts, cluster: Cluster): Promise<LocalKafka> {
  const folder = resolve(options.folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await endOrphan(folder);
  const java = await findJava();
  const javaArgs = [
    `-Xmx${options.heapMegabytes ?? 512}m`,
    ...SMALL_HEAP,
    // The broker mostly moves bytes: the default compiler and collector cost it more CPU than they save.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Djava.awt.headless=true",
    "-Dlog4j2.configurationFile=log4j2.properties",
    "-cp",
    [join(await kafkaJars(java), "*"), options.plugins ?? []].flat().join(delimiter),
  ];
  // glibc would give the broker's hundred threads many heaps, each of which keeps what it has freed.
  const inFolder = { cwd: folder, env: { ...javaEnvironment(java), MALLOC_ARENA_MAX: "1" } };
  const properties = { ...brokerProperties(node, cluster, options.password), ...options.properties };
  copyFileSync(packageFile("infra/local/assets/log4j2.properties"), join(folder, "log4j2.properties"));

  if (!existsSync(join(folder, "data"))) {
    // Formatted aside, so that an interrupted first start leaves nothing half made.
    rmSync(join(folder, "draft"), { recursive: true, force: true });
    writeProperties(folder, { ...properties, "log.dirs": "draft" });
    const format = ["kafka.tools.StorageTool", "format", "-t", cluster.id, "-c", "server.properties"];
    await run(java, [...javaArgs, ...format], inFolder);
    renameDurably(join(folder, "draft"), join(folder, "data"));
  }
  writeProperties(folder, properties);
  if (options.password) writeClientProperties(join(folder, "client.properties"), options.password);

  const server = new LocalServer({
    name: "Kafka",
    folder,
    spawn: (output) =>
      spawn(java, [...javaArgs, "kafka.Kafka", "server.properties"], {
        ...inFolder,
        detached: true,
        stdio: ["ignore", output, output],
      }),
    // The broker opens its port only when it is ready for requests.
    isReady: () => isListening(node.port),
    stopPlan: [["SIGTERM", 1400]],
  });
  return Object.assign(server, { brokers: `${LOOPBACK}:${node.port}` });
}

function writeProperties(folder: string, properties: object): void {
  const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`);
  writePrivateFile(join(folder, "server.properties"), `# Written by freshet at every start.\n${lines.join("")}`);
}
