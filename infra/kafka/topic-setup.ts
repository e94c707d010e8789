import { MAX_RECORD_BYTES, TOPIC_NAMES, type Topic } from "../../schemas/topics.ts";
import { Misconfigured } from "../runtime/errors.ts";
import type { Settings } from "../runtime/settings/index.ts";
import type { Client, StoredTopic } from "./client.ts";
import { checkTopic, type TopicFinding } from "./topic-checks.ts";
import { durabilityConfig, partitionsOf, STORED_TOPICS, topicConfig } from "./topic-configs.ts";
import type { RefusedConfig, TopicRequests, TopicState } from "./topic-requests.ts";

export interface TopicSetup {
  /** Creates the topics that are missing and checks the others. Throws `Misconfigured` if one is unsafe to use. */
  createMissingTopics(): Promise<Topic[]>;
  /** Undefined if there is no such topic, or this user may not see it. */
  stateOf(topic: StoredTopic): Promise<TopicState | undefined>;
  /** Every config in force on the topic; null if this user may not read them. */
  configs(topic: StoredTopic): Promise<TopicState["configs"]>;
  /** The overflow topic is made only when a record first needs it. */
  createOverflow(): Promise<void>;
  checkTopics(): Promise<TopicFinding[]>;
  /** Gives every topic the configs that the settings call for, keeps its others, and says which were not taken. */
  updateTopics(): Promise<RefusedConfig[]>;
}

export function createTopicSetup({ topicName, log }: Client, settings: Settings, requests: TopicRequests): TopicSetup {
  const stateOf = (topic: StoredTopic) => requests.stateOf(topicName(topic));

  async function survey() {
    const states = new Map<StoredTopic, TopicState>();
    for (const topic of STORED_TOPICS) {
      const state = await stateOf(topic);
      if (state) states.set(topic, state);
    }
    const findings = [...states].flatMap(([topic, state]) => checkTopic(topic, state, topicConfig(topic, settings)));
    return { states, findings, missing: TOPIC_NAMES.filter((topic) => !states.has(topic)) };
  }

  async function create(topics: StoredTopic[]): Promise<void> {
    const replicas = settings.FRESHET_REPLICATION ?? Math.min(await requests.brokerCount(), 3);
    const refused = await requests.create(
      topics.map((topic) => ({
        name: topicName(topic),
        partitions: partitionsOf(topic, settings),
        replicas,
        configs: { ...topicConfig(topic, settings), ...durabilityConfig(replicas) },
      })),
    );
    if (!refused) {
      throw new Misconfigured(
        `This Kafka user cannot see or create ${topics.map(topicName).join(", ")}. ` +
          "`freshet topics` prints the topics and ACLs to ask the cluster's owner for.",
      );
    }
    const configs = [...new Set(refused.map(({ config }) => config))];
    if (configs.length > 0) log.info(`The cluster keeps its own values of ${configs.join(", ")}.`);
  }

  async function createOverflow(): Promise<void> {
    if (!(await stateOf("overflow"))) await create(["overflow"]);
  }

  /** So that an operator hears now, and not from the first large item, that the topic cannot be made. */
  async function prepareOverflow(): Promise<void> {
    if (Number((await stateOf("changes"))?.configs?.["max.message.bytes"]) >= MAX_RECORD_BYTES) return;
    await createOverflow().catch((error) => {
      if (!(error instanceof Misconfigured)) throw error;
      log.warn(`An item too large for one record will stop the sink. ${error.message}`);
    });
  }

  const describe = ({ topic, message }: TopicFinding) => `Topic ${topicName(topic)}: ${message}.`;

  return {
    stateOf,
    createOverflow,
    configs: async (topic) => (await stateOf(topic))?.configs ?? null,
    async createMissingTopics() {
      const { missing, findings } = await survey();
      const errors = findings.filter(({ severity }) => severity === "error").map(describe);
      if (errors.length > 0) throw new Misconfigured([...errors, "`freshet topics update` mends this."].join("\n"));
      for (const finding of findings) log.warn(describe(finding));
      if (missing.length > 0) await create(missing);
      await prepareOverflow();
      return missing;
    },
    async checkTopics() {
      const { missing, findings } = await survey();
      const message = "it does not exist, or this user may not see it";
      return [...missing.map((topic) => ({ topic, severity: "error" as const, message })), ...findings];
    },
    async updateTopics() {
      const refused: RefusedConfig[] = [];
      for (const [topic, { partitions, replicas, configs }] of (await survey()).states) {
        // An owner who asks for more replicas in sync keeps them.
        const durability = Number(configs?.["min.insync.replicas"]) >= 2 ? {} : durabilityConfig(replicas);
        const wanted = { ...topicConfig(topic, settings, partitions), ...durability };
        refused.push(...(await requests.update(topicName(topic), wanted)));
      }
      return refused;
    },
  };
}
