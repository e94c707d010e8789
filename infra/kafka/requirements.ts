import { CATALOG } from "../../schemas/catalog.ts";
import { READERS, STAGES } from "../../schemas/stages.ts";
import type { Settings } from "../runtime/settings/index.ts";
import { durabilityConfig, partitionsOf, STORED_TOPICS, topicConfig } from "./topic-configs.ts";

const USUAL_REPLICAS = 3;

export interface Acl {
  resource: "topic" | "group" | "cluster";
  name: string;
  pattern: "prefixed" | "literal";
  operations: string[];
  required: boolean;
  purpose: string;
}

/** What a cluster's owner must provide where freshet may create nothing. */
export function requirements(settings: Settings) {
  const prefix = settings.FRESHET_TOPIC_PREFIX;
  const replicas = settings.FRESHET_REPLICATION ?? USUAL_REPLICAS;
  const ours = { name: prefix, pattern: "prefixed" } as const;
  const acls: Acl[] = [
    {
      resource: "topic",
      ...ours,
      operations: ["Read", "Write", "Describe", "DescribeConfigs"],
      required: true,
      purpose: "running, and checking the topics",
    },
    { resource: "group", ...ours, operations: ["Read", "Describe"], required: true, purpose: "consuming, and lag" },
    {
      resource: "topic",
      ...ours,
      operations: ["Create", "AlterConfigs"],
      required: false,
      purpose: "creating and updating the topics",
    },
    { resource: "topic", ...ours, operations: ["Delete"], required: false, purpose: "`freshet topics repartition`" },
    {
      resource: "cluster",
      name: "kafka-cluster",
      pattern: "literal",
      operations: ["Describe"],
      required: false,
      purpose: "disk use in the status",
    },
  ];
  return {
    topics: STORED_TOPICS.map((topic) => ({
      name: prefix + topic,
      partitions: partitionsOf(topic, settings),
      replicas,
      configs: { ...topicConfig(topic, settings), ...durabilityConfig(replicas) },
    })),
    groups: READERS.map((stage) => ({ name: prefix + stage, reads: prefix + STAGES[stage].topic })),
    acls,
    subjects: CATALOG.map(({ id, subject, file }) => ({
      name: prefix + subject,
      file: `schemas/${file}`,
      built_in_id: id,
    })),
  };
}
