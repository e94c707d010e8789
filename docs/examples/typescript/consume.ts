// Prints each change once. Needs the packages kafkajs and freshet (from a checkout or a tarball).
import { createDecoder } from "freshet";
import { Kafka, logLevel, type SASLOptions } from "kafkajs";

const { KAFKA_BROKERS = "", SCHEMA_REGISTRY_URL, FRESHET_TOPIC_PREFIX = "freshet." } = process.env;
const {
  KAFKA_TLS,
  KAFKA_SASL_MECHANISM: mechanism,
  KAFKA_SASL_USERNAME: username,
  KAFKA_SASL_PASSWORD: password,
} = process.env;
const sasl = mechanism ? ({ mechanism, username, password } as SASLOptions) : undefined;
const decoder = createDecoder({ registryUrl: SCHEMA_REGISTRY_URL });
const kafka = new Kafka({
  brokers: KAFKA_BROKERS.split(","),
  ssl: KAFKA_TLS === "true",
  sasl,
  logLevel: logLevel.ERROR,
});
const consumer = kafka.consumer({ groupId: `example-typescript-${FRESHET_TOPIC_PREFIX}` });

// A real consumer stores this beside what it writes, in the same transaction.
const highestSeq = new Map<string, number>();

await consumer.connect();
await consumer.subscribe({ topic: `${FRESHET_TOPIC_PREFIX}changes`, fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const key = String(message.key);
    const change = await decoder.decode("changes", message.value);
    if (change === null) {
      console.log(`erased ${key}`);
    } else if (change.seq > (highestSeq.get(key) ?? 0)) {
      highestSeq.set(key, change.seq);
      console.log(`${change.change} ${key} ${change.item?.title ?? "-"}`);
    }
  },
});
