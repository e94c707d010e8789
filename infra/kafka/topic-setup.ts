import kafkajs, { type Admin } from "kafkajs";
import { TOPIC_NAMES, type Topic } from "../../schemas/topics.ts";
import { Misconfigured } from "../runtime/errors.ts";
import { pause } from "../runtime/patience.ts";
import type { Settings } from "../runtime/settings/index.ts";
import type { Client } from "./client.ts";
import type { Connection } from "./connection.ts";
import { isForbidden } from "./errors.ts";
import { checkTopic, type TopicFinding, type TopicState } from "./topic-checks.ts";
import { durabilityConfig, topicConfig } from "./topic-configs.ts";

export interface TopicSetup {
  /** Creates the topics that are missing and checks the others. Throws `Misconfigured` if one is unsafe to use. */
  createMissingTopics(): Promise<Topic[]>;
  /** Every config in force on the topic; null if this user may not read them. */
  configs(topic: Topic): Promise<TopicState["configs"]>;
  checkTopics(): Promise<TopicFinding[]>;
  /** Gives every topic the configs that the settings call for, and keeps its others. */
  updateTopics(): Promise<void>;
}

const LEADER_WAIT_MS = 3000;

const { ConfigResourceTypes, ConfigSource } = kafkajs;

const entriesOf = (configs: Record<string, string>) =>
  Object.entries(configs).map(([name, value]) => ({ name, value }));

export function createTopicSetup(
  { topicName, log }: Client,
  settings: Settings,
  use: Connection<Admin>["use"],
): TopicSetup {
  async function configsOf(admin: Admin, topic: Topic) {
    const resource = { type: ConfigResourceTypes.TOPIC, name: topicName(topic) };
    const { resources } = await admin.describeConfigs({ resources: [resource], includeSynonyms: false });
    return resources[0]?.configEntries ?? [];
  }

  async function stateOf(admin: Admin, topic: Topic): Promise<TopicState> {
    const { topics } = await admin.fetchTopicMetadata({ topics: [topicName(topic)] });
    const partitions = topics[0]?.partitions ?? [];
    const configs = await configsOf(admin, topic).then(
      (entries) => Object.fromEntries(entries.map((entry) => [entry.configName, entry.configValue])),
      (error) => (isForbidden(error) ? null : Promise.reject(error)),
    );
    return { topic, partitions: partitions.length, replicas: partitions[0]?.replicas.length ?? 0, configs };
  }

  async function survey(admin: Admin): Promise<{ missing: Topic[]; findings: TopicFinding[] }> {
    const existing = new Set(await admin.listTopics());
    const missing = TOPIC_NAMES.filter((topic) => !existing.has(topicName(topic)));
    const findings: TopicFinding[] = [];
    for (const topic of TOPIC_NAMES.filter((each) => !missing.includes(each))) {
      findings.push(...checkTopic(await stateOf(admin, topic), topicConfig(topic, settings)));
    }
    return { missing, findings };
  }

  async function create(admin: Admin, missing: Topic[]): Promise<void> {
    const replicas = settings.FRESHET_REPLICATION ?? Math.min((await admin.describeCluster()).brokers.length, 3);
    const topics = missing.map((topic) => ({
      topic: topicName(topic),
      numPartitions: settings.FRESHET_PARTITIONS,
      replicationFactor: replicas,
      configEntries: entriesOf({ ...topicConfig(topic, settings), ...durabilityConfig(replicas) }),
    }));
    await admin.createTopics({ timeout: 30_000, topics }).catch((error) => {
      if (!isForbidden(error)) throw error;
      throw new Misconfigured(
        `This Kafka user cannot see or create ${missing.map(topicName).join(", ")}. ` +
          "`freshet topics` prints the topics and ACLs to ask the cluster's owner for.",
      );
    });
    for (const topic of missing) await untilLed(admin, topic);
  }

  /** A new topic is in the metadata a moment before its leaders take requests. If they are slow, callers wait as usual. */
  async function untilLed(admin: Admin, topic: Topic): Promise<void> {
    const answers = () => admin.fetchTopicOffsets(topicName(topic)).then(Boolean, () => false);
    for (const deadline = Date.now() + LEADER_WAIT_MS; Date.now() < deadline && !(await answers()); ) await pause(50);
  }

  const describe = ({ topic, message }: TopicFinding) => `Topic ${topicName(topic)}: ${message}.`;

  return {
    createMissingTopics: () =>
      use(async (admin) => {
        const { missing, findings } = await survey(admin);
        const errors = findings.filter(({ severity }) => severity === "error").map(describe);
        if (errors.length > 0) throw new Misconfigured([...errors, "`freshet topics update` mends this."].join("\n"));
        for (const finding of findings) log.warn(describe(finding));
        if (missing.length > 0) await create(admin, missing);
        return missing;
      }),
    configs: (topic) => use(async (admin) => (await stateOf(admin, topic)).configs),
    checkTopics: () =>
      use(async (admin) => {
        const { missing, findings } = await survey(admin);
        const message = "it does not exist, or this user may not see it";
        return [...missing.map((topic) => ({ topic, severity: "error" as const, message })), ...findings];
      }),
    updateTopics: () =>
      use(async (admin) => {
        const { missing } = await survey(admin);
        for (const topic of TOPIC_NAMES.filter((each) => !missing.includes(each))) {
          // alterConfigs replaces the whole set, so what was set on the topic before is sent again.
          const own = (await configsOf(admin, topic)).filter(
            (entry) => entry.configSource === ConfigSource.TOPIC_CONFIG,
          );
          const configs = {
            ...durabilityConfig((await stateOf(admin, topic)).replicas),
            ...Object.fromEntries(own.map((entry) => [entry.configName, entry.configValue])),
            ...topicConfig(topic, settings),
          };
          const resource = {
            type: ConfigResourceTypes.TOPIC,
            name: topicName(topic),
            configEntries: entriesOf(configs),
          };
          await admin.alterConfigs({ validateOnly: false, resources: [resource] });
        }
      }),
  };
}
