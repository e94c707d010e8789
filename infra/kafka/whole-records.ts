import { isPart, isStandIn, joinUp, MAX_WHOLE_BYTES, PART_HEADER, pointerOf } from "../../schemas/large-record.ts";
import { type IncomingRecord, payloadBytes, TOPICS, type Topic } from "../../schemas/topics.ts";
import { unreadable } from "../../schemas/unreadable-record.ts";
import type { Admin } from "./admin.ts";
import type { Client } from "./client.ts";
import type { Reader } from "./reader.ts";

// A fetch of small stand-ins can stand for any number of bytes.
const BATCH_BYTES = 8_000_000;

/** Gives stored records as they were sent: with no parts among them, and each stand-in replaced by its whole. */
export function createJoiner(client: Client, admin: Admin, reader: Reader) {
  async function wholeOf(topic: Topic, standIn: IncomingRecord): Promise<IncomingRecord> {
    const lost = { ...standIn, ...unreadable("The record was stored in parts, and Kafka no longer holds them all") };
    const home = TOPICS[topic].compacted ? "overflow" : topic;
    const pointer = pointerOf(standIn);
    const partitions = (await admin.stateOf(home))?.partitions ?? 0;
    if (!pointer || pointer.parts.some(({ partition }) => partition >= partitions)) return lost;
    const parts: Buffer[] = [];
    let bytes = 0;
    for (const { partition, offset } of pointer.parts) {
      const fetched = await reader.read(client.topicName(home), { partition, from: offset, to: offset + 1 }).next();
      const part: Buffer | undefined = fetched.value?.[0]?.headers[PART_HEADER];
      bytes += part?.length ?? 0;
      if (!part || bytes > MAX_WHOLE_BYTES) return lost;
      parts.push(part);
    }
    const whole = joinUp(pointer, parts);
    return whole ? { ...standIn, ...whole, value: standIn.value && whole.value } : lost;
  }

  return async function* joined(topic: Topic, stored: IncomingRecord[]): AsyncGenerator<IncomingRecord[]> {
    let [batch, bytes]: [IncomingRecord[], number] = [[], 0];
    for (const record of stored) {
      if (isPart(record)) continue;
      const whole = isStandIn(record) ? await wholeOf(topic, record) : record;
      batch.push(whole);
      if (whole !== record) bytes += payloadBytes(whole);
      if (bytes < BATCH_BYTES) continue;
      yield batch;
      [batch, bytes] = [[], 0];
    }
    if (batch.length > 0) yield batch;
  };
}
