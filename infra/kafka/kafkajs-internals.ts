// What freshet needs from kafkajs 2.2.4 beyond its public API. The version is pinned for this file's sake.
import { createRequire } from "node:module";
import type { Broker, KafkaMessage } from "kafkajs";

const require = createRequire(import.meta.url);

// An idle connection would re-arm this timer every millisecond, at 3% of a core.
const queuePrototype = require("kafkajs/src/network/requestQueue").prototype;
const scheduleCheck = queuePrototype.scheduleCheckPendingRequests;
queuePrototype.scheduleCheckPendingRequests = function (this: { pending: unknown[] }) {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/** Filters one partition's fetch response down to the committed records at or after the fetched offset. */
export const FetchedBatch: new (
  topic: string,
  fetchedOffset: string,
  partitionData: unknown,
) => {
  messages: KafkaMessage[];
  rawMessages: KafkaMessage[];
  lastOffset(): string;
} = require("kafkajs/src/consumer/batch");

export interface EncodedBatch {
  partition: number;
  batch: Buffer;
}

const Encoder = require("kafkajs/src/protocol/encoder");
const produceProtocols = require("kafkajs/src/protocol/requests/produce");
const chooseProduceProtocol = produceProtocols.protocol;
const PRODUCE_TIMEOUT_MS = 8000;
const ALL_REPLICAS = -1;

/** The body of a Produce request, which is the same in versions 3 to 7. */
function encodeProduce(topic: string, batches: EncodedBatch[]): unknown {
  const encoder = new Encoder(batches.reduce((total, { batch }) => total + batch.length, 0));
  encoder.writeString(null).writeInt16(ALL_REPLICAS).writeInt32(PRODUCE_TIMEOUT_MS);
  encoder.writeInt32(1).writeString(topic).writeInt32(batches.length);
  for (const { partition, batch } of batches) encoder.writeInt32(partition).writeBytes(batch);
  return encoder;
}

produceProtocols.protocol =
  (choice: unknown) => (request: { topicData: { topic: string; encoded?: EncodedBatch[] }[] }) => {
    const protocol = chooseProduceProtocol(choice)(request);
    const { topic = "", encoded } = request.topicData[0] ?? {};
    if (encoded) protocol.request.encode = async () => encodeProduce(topic, encoded);
    return protocol;
  };

/** Sends record batches that are already encoded, and throws if any partition refuses its batch. */
export async function produceEncoded(broker: Broker, topic: string, encoded: EncodedBatch[]): Promise<void> {
  const topicData = [{ topic, partitions: [], encoded }];
  await broker.produce({ topicData, acks: ALL_REPLICAS });
}
