import type { Cluster } from "kafkajs";
import { type IncomingRecord, MAX_RECORD_BYTES, type Topic } from "../../schemas/topics.ts";
import type { Client } from "./client.ts";
import { openCluster } from "./cluster.ts";
import { lazyConnection } from "./connection.ts";
import { type Fetched, fetchRecords, leadersOf } from "./fetch.ts";

/** Offsets `from` up to but not including `to`. */
export interface OffsetRange {
  partition: number;
  from: number;
  to: number;
}

export interface Reader {
  /** The records in the range, in batches, with no consumer group. It ends early where the log has lost them. */
  read(topic: Topic, range: OffsetRange): AsyncGenerator<IncomingRecord[]>;
  close(): Promise<void>;
}

const FETCH_BYTES = MAX_RECORD_BYTES / 4;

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
  // An empty answer is the quota's doing, and says nothing of the log.
  return fetched[0] ?? fetchFrom(cluster, topic, range);
}

export function createReader(client: Client): Reader {
  const connection = lazyConnection(() => openCluster(client));
  return {
    async *read(topic, { partition, from, to }) {
      for (let next = from; next < to; ) {
        const range = { partition, from: next, to };
        const fetched = await connection.use((cluster) => fetchFrom(cluster, client.topicName(topic), range));
        if (!fetched || next >= fetched.end) return;
        const records = fetched.records.filter(({ offset }) => offset < to);
        if (records.length > 0) yield records;
        // Compaction can leave nothing at all between an offset and the end.
        next = Math.max(fetched.next, next + 1);
      }
    },
    close: connection.close,
  };
}
