// Only for speed: docs/performance.md has the figure. kafkajs's encoder allocates several buffers for each record, and
// has no option to take a batch that is already encoded. This lets a Produce request carry those of record-batch.ts.
import { createRequire } from "node:module";
import type { Broker } from "kafkajs";

export interface PartitionBatch {
  partition: number;
  batch: Buffer;
}

const require = createRequire(import.meta.url);
const Encoder = require("kafkajs/src/protocol/encoder");
const produceProtocols = require("kafkajs/src/protocol/requests/produce");

const PRODUCE_TIMEOUT_MS = 10_000;
const ALL_REPLICAS = -1;

/** The body of a Produce request, which is the same in versions 3 to 7. */
function encodeProduce(topic: string, batches: PartitionBatch[]): unknown {
  const body = new Encoder(batches.reduce((total, { batch }) => total + batch.length, 0));
  body.writeString(null).writeInt16(ALL_REPLICAS).writeInt32(PRODUCE_TIMEOUT_MS);
  body.writeInt32(1).writeString(topic).writeInt32(batches.length);
  for (const { partition, batch } of batches) body.writeInt32(partition).writeBytes(batch);
  return body;
}

const chooseProtocol = produceProtocols.protocol;
produceProtocols.protocol =
  (choice: unknown) => (request: { topicData: { topic: string; batches?: PartitionBatch[] }[] }) => {
    const protocol = chooseProtocol(choice)(request);
    const { topic = "", batches } = request.topicData[0] ?? {};
    if (batches) protocol.request.encode = async () => encodeProduce(topic, batches);
    return protocol;
  };

/** Gives the offset at which the first batch begins. Throws if any partition refuses its batch. */
export async function produceBatches(broker: Broker, topic: string, batches: PartitionBatch[]): Promise<number> {
  const topicData = [{ topic, partitions: [], batches }];
  const { topics } = await broker.produce({ topicData, acks: ALL_REPLICAS });
  const first = topics[0]?.partitions.find(
    ({ partition }: { partition: number }) => partition === batches[0]?.partition,
  );
  return Number(first?.baseOffset);
}
