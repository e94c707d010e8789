// The topics as an outside program sees them, through a plain Kafka client.
import { randomUUID } from "node:crypto";
import avsc from "avsc";
import kafkajs from "kafkajs";
import { until } from "../support/pipeline.ts";

const PREFIX = "freshet.";

/** The value of the one record that no version is meant to decode. */
export const GARBLED = "This is not Avro";

/** The only place that knows how to reach a version's broker. `status` is what `freshet status --json` printed. */
function connect({ status }) {
  const sasl = status.kafka_sasl ?? undefined;
  return new kafkajs.Kafka({ brokers: status.kafka_brokers.split(","), sasl, logLevel: kafkajs.logLevel.NOTHING });
}

async function using(client, work) {
  await client.connect();
  return work(client).finally(() => client.disconnect());
}

const placeOf = (topic, partition, offset) => `${topic} ${partition} ${offset}`;

/** Every record of every topic, as `{topic, key, value, headers}` by its place in the log. */
export async function readRecords(freshet) {
  const kafka = connect(freshet);
  const lastPlaces: string[] = [];
  const topics = await using(kafka.admin(), async (admin) => {
    const names = (await admin.listTopics()).filter((name) => name.startsWith(PREFIX));
    for (const name of names) {
      for (const { partition, low, high } of await admin.fetchTopicOffsets(name)) {
        if (low !== high) lastPlaces.push(placeOf(name, partition, high - 1));
      }
    }
    return names;
  });

  const records = {};
  await using(kafka.consumer({ groupId: `upgrade-test-${randomUUID()}`, maxWaitTimeInMs: 100 }), async (consumer) => {
    await consumer.subscribe({ topics, fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      async eachMessage({ topic, partition, message: { offset, key, value, headers } }) {
        const name = topic.slice(PREFIX.length);
        records[placeOf(topic, partition, offset)] = { topic: name, key: key?.toString(), value, headers };
      },
    });
    await until(() => lastPlaces.every((place) => place in records));
  });
  return records;
}

/** The same records, with `value` and `details` as a decoder of the `freshet` library gives them. */
export async function decodeRecords(records, decoder) {
  const decoded = {};
  for (const [place, { topic, key, value, headers }] of Object.entries<any>(records)) {
    if (String(value) === GARBLED) continue;
    const read = { value: await decoder.decode(topic, value), details: await decoder.details(headers) };
    // Each version's records are of its own classes.
    decoded[place] = { topic, key, ...JSON.parse(JSON.stringify(read)) };
  }
  return decoded;
}

/** An item in the Confluent wire format, by the schema that this version's registry serves. */
export async function encodeItem({ status }, item) {
  const response = await fetch(`${status.schema_registry_url}/subjects/${PREFIX}items-value/versions/latest`);
  const { id, schema } = (await response.json()) as any;
  const head = Buffer.alloc(5);
  head.writeUInt32BE(id, 1);
  const unset = { url: null, author: null, summary: null, thumbnail_url: null, published_at: null };
  return Buffer.concat([head, avsc.Type.forSchema(JSON.parse(schema)).toBuffer({ ...unset, ...item })]);
}

export function produceItems(freshet, messages) {
  const producer = connect(freshet).producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  return using(producer, () => producer.send({ topic: `${PREFIX}items`, messages }));
}
