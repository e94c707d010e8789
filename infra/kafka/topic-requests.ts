// Making and changing topics on a cluster whose policy may refuse any config.
import kafkajs, { type Admin, type Broker, type Cluster } from "kafkajs";
import { messageOf } from "../runtime/errors.ts";
import { pause } from "../runtime/patience.ts";
import { setTopicConfig } from "./alter-configs.ts";
import { brokerIds } from "./cluster.ts";
import type { Connection } from "./connection.ts";
import { isConfigRefusal, isForbidden, isUnknownTopic, rootCause } from "./errors.ts";
import { leadersOf } from "./fetch.ts";
import { type Configs, isNeeded } from "./topic-configs.ts";

export interface TopicState {
  partitions: number;
  replicas: number;
  /** Every config in force, inherited ones too. Null if this user may not read them. */
  configs: Configs | null;
}

export interface NewTopic {
  name: string;
  partitions: number;
  replicas: number;
  configs: Configs;
}

/** A config that the cluster did not take, with its own words. */
export interface RefusedConfig {
  topic: string;
  config: string;
  reason: string;
}

type Describer = Pick<Admin, "describeConfigs">;
interface Deleter {
  deleteRecords(request: object): Promise<object>;
}

const SETTLING_MS = 10_000;

/** The controller answers a change before the brokers have heard of it. Says whether they did in time. */
async function settles(isSettled: () => Promise<boolean>): Promise<boolean> {
  for (const deadline = Date.now() + SETTLING_MS; Date.now() < deadline; await pause(50)) {
    if (await isSettled()) return true;
  }
  return false;
}

async function configsAt(describer: Describer, name: string): Promise<Configs | null> {
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name }];
  return describer.describeConfigs({ resources, includeSynonyms: false }).then(
    (answer) => Object.fromEntries(answer.resources[0]?.configEntries.map((e) => [e.configName, e.configValue]) ?? []),
    (error) => (isForbidden(error) ? null : Promise.reject(error)),
  );
}

/** Tries each config in turn, the needed ones first, and gives those that were refused. */
async function tryEach(topic: string, configs: Configs, set: (name: string, value: string) => Promise<unknown>) {
  const refused: RefusedConfig[] = [];
  for (const [config, value] of Object.entries(configs).sort(([a], [b]) => +isNeeded(b) - +isNeeded(a))) {
    await set(config, value).catch((error) => {
      if (isNeeded(config) || !isConfigRefusal(error)) throw error;
      refused.push({ topic, config, reason: messageOf(rootCause(error)) });
    });
  }
  return refused;
}

function createTopics(admin: Admin, topics: NewTopic[], validateOnly = false): Promise<boolean> {
  const described = topics.map(({ name, partitions, replicas, configs }) => ({
    topic: name,
    numPartitions: partitions,
    replicationFactor: replicas,
    configEntries: Object.entries(configs).map(([config, value]) => ({ name: config, value })),
  }));
  return admin.createTopics({ topics: described, validateOnly, waitForLeaders: false, timeout: 30_000 });
}

/** A refusal need not name the config, so dry runs find the ones that pass. */
async function createAsAllowed(admin: Admin, topic: NewTopic): Promise<RefusedConfig[]> {
  let configs = Object.fromEntries(Object.entries(topic.configs).filter(([config]) => isNeeded(config)));
  const refused = await tryEach(topic.name, topic.configs, async (config, value) => {
    await createTopics(admin, [{ ...topic, configs: { ...configs, [config]: value } }], true);
    configs = { ...configs, [config]: value };
  });
  await createTopics(admin, [{ ...topic, configs }]);
  return refused;
}

async function update(cluster: Cluster, name: string, wanted: Configs): Promise<RefusedConfig[]> {
  await cluster.addTargetTopic(name);
  const controller = await cluster.findControllerBroker();
  const describe = (broker: Broker) => configsAt(broker as unknown as Describer, name);
  const before = await describe(controller);
  const changes = Object.fromEntries(Object.entries(wanted).filter(([config, value]) => before?.[config] !== value));
  const refused = await tryEach(name, changes, (config, value) => setTopicConfig(controller, name, config, value));

  // A service may round a value, spell it in its own way, or not report it at all.
  let unseen = Object.keys(changes).filter((config) => before?.[config] && !refused.some((r) => r.config === config));
  await settles(async () => {
    const brokers = await Promise.all(brokerIds(cluster).map((nodeId) => cluster.findBroker({ nodeId })));
    const reports = await Promise.all(brokers.map(describe));
    unseen = unseen.filter((config) => reports.some((now) => now?.[config] === before?.[config]));
    return unseen.length === 0;
  });
  const reason = (config: string) => `it was accepted, but is still ${before?.[config]}`;
  return [...refused, ...unseen.map((config) => ({ topic: name, config, reason: reason(config) }))];
}

/** kafkajs's admin client would bury the reason for a refusal. */
async function deleteRecords(cluster: Cluster, topic: string, before: Map<number, number>): Promise<void> {
  for (const [nodeId, led] of await leadersOf(cluster, topic, [...before.keys()])) {
    const broker = (await cluster.findBroker({ nodeId })) as Broker & Deleter;
    const partitions = led.map((partition) => ({ partition, offset: String(before.get(partition)) }));
    const attempt = () =>
      broker
        .deleteRecords({ topics: [{ topic, partitions }] })
        .catch((error) => Promise.reject(error.partitions?.[0]?.error ?? error));
    // A broker reports a new clean-up policy a moment before its logs follow it.
    const succeeds = () => attempt().then(Boolean, (error) => (isConfigRefusal(error) ? false : Promise.reject(error)));
    if (!(await settles(succeeds))) await attempt();
  }
}

export type TopicRequests = ReturnType<typeof createTopicRequests>;

export function createTopicRequests(use: Connection<Admin>["use"], useCluster: Connection<Cluster>["use"]) {
  return {
    brokerCount: () => use(async (admin) => (await admin.describeCluster()).brokers.length),
    /** Undefined if there is no such topic, or this user may not see it. */
    stateOf: (name: string) =>
      useCluster(async (cluster): Promise<TopicState | undefined> => {
        if (brokerIds(cluster).length === 0) await cluster.refreshMetadata();
        const broker = await cluster.findControllerBroker();
        try {
          const partitions = (await broker.metadata([name])).topicMetadata[0]?.partitionMetadata ?? [];
          const configs = await configsAt(broker as unknown as Describer, name);
          return { partitions: partitions.length, replicas: partitions[0]?.replicas.length ?? 0, configs };
        } catch (error) {
          if (isUnknownTopic(error) || isForbidden(error)) return undefined;
          throw error;
        }
      }),
    /** Undefined if this user may not create them. It waits a while for their leaders. */
    create: (topics: NewTopic[]) =>
      use(async (admin) => {
        const refused: RefusedConfig[] = [];
        try {
          await createTopics(admin, topics);
        } catch (error) {
          if (isForbidden(error)) return undefined;
          if (!isConfigRefusal(error)) throw error;
          for (const topic of topics) refused.push(...(await createAsAllowed(admin, topic)));
        }
        for (const { name } of topics) await settles(() => admin.fetchTopicOffsets(name).then(Boolean, () => false));
        return refused;
      }),
    deleteRecords: (name: string, before: Map<number, number>) =>
      useCluster((cluster) => deleteRecords(cluster, name, before)),
    /** Leaves the topic's other configs alone, and returns once every broker reports the new ones. */
    update: (name: string, wanted: Configs) => useCluster((cluster) => update(cluster, name, wanted)),
  };
}
