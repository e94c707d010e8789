import { text, wholeNumber } from "./declare.ts";

export const kafkaSettings = {
  FRESHET_TOPIC_PREFIX: {
    doc: "Begins the name of every topic and consumer group.",
    schema: text.regex(/^[\w.-]{1,200}$/, "expected letters, digits, dots, dashes and underscores"),
    default: "freshet.",
  },
  FRESHET_PARTITIONS: {
    doc: "Partitions of each topic that freshet creates, and so the most copies of a service that can share its work.",
    schema: wholeNumber(1, 1000),
    default: "4",
  },
  FRESHET_REPLICATION: {
    doc: "Replicas of each topic that freshet creates. If unset, 3, or the number of brokers if that is lower.",
    schema: wholeNumber(1, 9).optional(),
  },
  FRESHET_RETENTION_DAYS: {
    doc: "How long new topics keep every record.",
    schema: wholeNumber(1),
    default: "30",
  },
  FRESHET_SNAPSHOTS_GB: {
    doc: "The size at which a new snapshots topic drops its oldest records, whatever their age.",
    schema: wholeNumber(1),
    default: "20",
  },
};
