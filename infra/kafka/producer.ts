import type { Codec } from "../../schemas/codec.ts";
import { cutUp, MAX_WHOLE_BYTES, PART_HEADER, pointingAt, standInFor } from "../../schemas/large-record.ts";
import type { Position } from "../../schemas/records.ts";
import { MAX_RECORD_BYTES, type OutgoingRecord, payloadBytes, TOPICS, type Topic } from "../../schemas/topics.ts";
import { createBatcher } from "../runtime/batcher.ts";
import { Misconfigured } from "../runtime/errors.ts";
import type { Admin } from "./admin.ts";
import { createAppender, USUAL_LIMIT_BYTES } from "./appender.ts";
import type { Client } from "./client.ts";
import { TooLarge } from "./errors.ts";
import type { Overflow } from "./overflow.ts";
import { gzipped, recordBatch, sizeAlone } from "./record-batch.ts";
import { LEAST_RECORD_LIMIT } from "./topic-checks.ts";

export interface Producer {
  /** Resolves once the broker has acknowledged every record. After a failure, some may be in the log all the same. */
  send(records: OutgoingRecord[]): Promise<void>;
  close(): Promise<void>;
}

const RECORD_OVERHEAD_BYTES = 100;
const LIMIT_KNOWN_MS = 300_000;

const sizeOf = (record: OutgoingRecord) => RECORD_OVERHEAD_BYTES + record.key.length * 3 + payloadBytes(record);

/** As many records from `start` on as fit, or else the first alone. */
function nextRequest(records: OutgoingRecord[], start: number, limit: number) {
  let [end, bytes] = [start, 0];
  for (let record = records[end]; record && (end === start || bytes + sizeOf(record) <= limit); record = records[++end])
    bytes += sizeOf(record);
  return { request: records.slice(start, end), bytes };
}

/** The size of batch that the cluster takes. Its configs are not the whole truth, so its refusals count for more. */
function createLimit(readConfigs: () => ReturnType<Admin["configs"]>) {
  let known = { bytes: USUAL_LIMIT_BYTES, until: 0 };
  const learn = (bytes: number) => {
    known = { bytes, until: Date.now() + LIMIT_KNOWN_MS };
  };
  return {
    ofRequests: () => Math.min(known.bytes, USUAL_LIMIT_BYTES),
    async ofOneRecord(): Promise<number> {
      if (Date.now() < known.until) return known.bytes;
      learn(Math.min(Number((await readConfigs())?.["max.message.bytes"]) || USUAL_LIMIT_BYTES, MAX_RECORD_BYTES));
      return known.bytes;
    },
    refused(bytes: number, { message }: TooLarge): void {
      const tried = Math.min(bytes, known.bytes);
      if (tried <= LEAST_RECORD_LIMIT) throw new Misconfigured(`${message}. Raise the topic's max.message.bytes.`);
      learn(tried > USUAL_LIMIT_BYTES ? USUAL_LIMIT_BYTES : Math.max(tried / 2, LEAST_RECORD_LIMIT));
    },
  };
}

/** One request is in flight at a time, so records reach the log in the order they were given. */
export function createProducer(
  client: Client,
  topic: Topic,
  { admin, codec, overflow }: { admin: Admin; codec: Codec; overflow: Overflow },
): Producer {
  const { append, close } = createAppender(client, topic);
  const { schema, compacted } = TOPICS[topic];
  const limit = createLimit(() => admin.configs(topic));

  /** A broker that compresses with a codec of its own may still refuse it. */
  async function trySendCompressed(record: OutgoingRecord): Promise<boolean> {
    const batch = await gzipped(recordBatch([record], Date.now()));
    if (batch.length > (await limit.ofOneRecord())) return false;
    return append([record], () => batch).then(Boolean, (error) =>
      error instanceof TooLarge ? false : Promise.reject(error),
    );
  }

  async function sendInParts(record: OutgoingRecord): Promise<void> {
    const room = limit.ofRequests();
    const standIn = await standInFor(codec, schema, record, room / 4);
    const { parts, layout } = cutUp(record, room - sizeOf(standIn) - 1000);
    const positions: Position[] = [];
    for (const part of parts) {
      const carrier = { ...standIn, headers: { ...standIn.headers, [PART_HEADER]: part } };
      positions.push(await (compacted ? overflow.store(topic, record.key, part) : append([carrier])));
    }
    await append([pointingAt(standIn, layout, positions)]);
  }

  async function sendLarge(record: OutgoingRecord): Promise<void> {
    if (sizeAlone(record) <= (await limit.ofOneRecord())) return void (await append([record]));
    if (!(compacted && (await trySendCompressed(record)))) await sendInParts(record);
    if (compacted) await overflow.dropReplaced(topic, record.key);
  }

  const enqueue = createBatcher<OutgoingRecord[]>(async (sends) => {
    const records = sends.flat();
    for (let sent = 0; sent < records.length; ) {
      const { request, bytes } = nextRequest(records, sent, limit.ofRequests());
      try {
        await (bytes > limit.ofRequests() && request[0] ? sendLarge(request[0]) : append(request));
        const erased = compacted ? request.filter(({ value }) => value === null).map(({ key }) => key) : [];
        if (erased.length > 0) await overflow.dropErased(topic, erased);
        sent += request.length;
      } catch (error) {
        if (!(error instanceof TooLarge)) throw error;
        limit.refused(bytes, error);
      }
    }
  });
  return {
    async send(records) {
      // Before it shares a request, whose other sends would fail too, and have that held against their records.
      if (records.some((record) => payloadBytes(record) > MAX_WHOLE_BYTES))
        throw new Error(`freshet refused the record: it has over ${MAX_WHOLE_BYTES} bytes`);
      if (records.length > 0) await enqueue(records);
    },
    close,
  };
}
