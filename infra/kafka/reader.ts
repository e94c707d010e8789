import type { Cluster } from "kafkajs";
import { type IncomingRecord, MAX_RECORD_BYTES } from "../../schemas/topics.ts";
import { Unavailable } from "../runtime/errors.ts";
import { pause } from "../runtime/patience.ts";
import type { Client } from "./client.ts";
import { openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";
import { type Fetched, fetchRecords, heldByLeader, leadersOf } from "./fetch.ts";

/** Offsets `from` up to but not including `to`. */
export interface OffsetRange {
  partition: number;
  from: number;
  to: number;
}

export interface Reader {
  /**
   * The records in the range as they are stored, in batches, with no consumer group. It ends early only where the
   * partition's leader says that the log does not reach.
   */
  read(topic: string, range: OffsetRange): AsyncGenerator<IncomingRecord[]>;
  close(): Promise<void>;
}

const FETCH_BYTES = MAX_RECORD_BYTES / 4;
// A read from tiered storage that times out is empty, with no error, and so is one from a replica that lags.
const EMPTY_WAITS_MS = [0, 50, 200, 500, 1000, 2000, 2000, 4000, 4000, 8000];

/** Undefined if the broker gave nothing from this offset on. */
async function fetchFrom(cluster: Cluster, topic: string, range: OffsetRange): Promise<Fetched | undefined> {
  const { partition, from, to } = range;
  const [[nodeId] = [""]] = await leadersOf(cluster, topic, [partition]);
  const partitionBytes = to - from === 1 ? 1 : FETCH_BYTES;
  const fetched = await fetchRecords(cluster, {
    topic,
    nodeId,
    from: [[partition, from]],
    partitionBytes,
    waitMs: 500,
  });
  if ("outside" in fetched) return undefined;
  // An answer with no partition at all is the quota's doing, and kafkajs has waited it out.
  if (!fetched[0]) return fetchFrom(cluster, topic, range);
  return fetched[0].next > from ? fetched[0] : undefined;
}

/** Undefined if the range's first offset is not in the log. */
async function fetchHeld(cluster: Cluster, topic: string, range: OffsetRange): Promise<Fetched | undefined> {
  const { partition, from } = range;
  for (const waitMs of EMPTY_WAITS_MS) {
    const fetched = await fetchFrom(cluster, topic, range);
    if (fetched) return fetched;
    const held = await heldByLeader(cluster, topic, partition);
    if (from < held.from || from >= held.to) return undefined;
    await pause(waitMs);
  }
  throw new Unavailable(`Kafka is unavailable (it has offset ${from} of ${topic}-${partition}, and does not give it)`);
}

export function createReader(client: Client): Reader {
  const connection = lazyConnection(() => openCluster(client));
  return {
    async *read(topic, { partition, from, to }) {
      for (let next = from; next < to; ) {
        const fetched = await connection.use((cluster) => fetchHeld(cluster, topic, { partition, from: next, to }));
        if (!fetched) return;
        const records = fetched.records.filter(({ offset }) => offset < to);
        if (records.length > 0) yield records;
        next = fetched.next;
      }
    },
    close: connection.close,
  };
}
