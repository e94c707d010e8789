// Sends freshet's own record batches through kafkajs 2.2.4, whose version is pinned for the sake of files like this.
import { createRequire } from "node:module";
import type { Broker } from "kafkajs";
import type { RecordBatch } from "../record-batch.ts";

export interface PartitionBatch {
  partition: number;
  batch: RecordBatch;
}

/** A kafkajs Encoder: the first `offset` bytes of `buf` are written. */
interface Written {
  buf: Buffer;
  offset: number;
}

const require = createRequire(import.meta.url);
const Encoder = require("kafkajs/src/protocol/encoder");
const produceProtocols = require("kafkajs/src/protocol/requests/produce");

const PRODUCE_TIMEOUT_MS = 10_000;
const ALL_REPLICAS = -1;
const PARTITION_HEADER_BYTES = 8;
const ROOM_FOR_HEADERS = 256;

// kafkajs copies a request into a larger buffer for each header that it puts in front. These have the room already.
const withRoomInFront = new WeakSet<Buffer>();
const writeEncoder = Encoder.prototype.writeEncoder;
Encoder.prototype.writeEncoder = function (this: Written, body: Written) {
  const start = body.buf.byteOffset - this.offset;
  if (!withRoomInFront.has(body.buf) || start < 0) return writeEncoder.call(this, body);
  const joined = Buffer.from(body.buf.buffer, start, this.offset + body.offset);
  this.buf.copy(joined, 0, 0, this.offset);
  withRoomInFront.add(joined);
  return Object.assign(this, { buf: joined, offset: joined.length });
};

/** The body of a Produce request, which is the same in versions 3 to 7. */
function encodeProduce(topic: string, batches: PartitionBatch[]): Written {
  const size = batches.reduce((total, { batch }) => total + PARTITION_HEADER_BYTES + batch.size, 0);
  const room = ROOM_FOR_HEADERS + Buffer.byteLength(topic);
  const buf = Buffer.allocUnsafeSlow(room + size).subarray(room);
  let end = 0;
  for (const { partition, batch } of batches) {
    end = buf.writeInt32BE(batch.size, buf.writeInt32BE(partition, end)) + batch.size;
    batch.write(buf.subarray(end - batch.size, end));
  }
  withRoomInFront.add(buf);
  const head = new Encoder().writeString(null).writeInt16(ALL_REPLICAS).writeInt32(PRODUCE_TIMEOUT_MS);
  return head.writeInt32(1).writeString(topic).writeInt32(batches.length).writeEncoder({ buf, offset: size });
}

const chooseProtocol = produceProtocols.protocol;
produceProtocols.protocol =
  (choice: unknown) => (request: { topicData: { topic: string; batches?: PartitionBatch[] }[] }) => {
    const protocol = chooseProtocol(choice)(request);
    const { topic = "", batches } = request.topicData[0] ?? {};
    if (batches) protocol.request.encode = async () => encodeProduce(topic, batches);
    return protocol;
  };

/** Throws if any partition refuses its batch. */
export async function produceBatches(broker: Broker, topic: string, batches: PartitionBatch[]): Promise<void> {
  const topicData = [{ topic, partitions: [], batches }];
  await broker.produce({ topicData, acks: ALL_REPLICAS });
}
