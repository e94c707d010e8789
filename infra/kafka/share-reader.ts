import { setMaxListeners } from "node:events";
import type { Cluster } from "kafkajs";
import type { IncomingRecord } from "../../schemas/topics.ts";
import { unlessAborted } from "../runtime/patience.ts";
import type { Connection } from "./connection.ts";
import { type Fetched, fetchRecords, leadersOf } from "./fetch.ts";

/** The partitions that a group has given to one member. */
export interface Share {
  topic: string;
  /** The next offset to read in each, which reading moves on. Undefined means the oldest record. */
  positions: Map<number, number | undefined>;
  concurrency: number;
  handle(records: IncomingRecord[]): Promise<void>;
  onAdvance(partition: number, next: number): void;
  outsideLog(partition: number): Error;
}

const PARTITION_BYTES = 2 * 1024 * 1024;
const FETCH_WAIT_MS = 2000;

/** Unlike `Promise.all`, it lets no task run on behind a failure: `onFailure` tells the rest to end. */
async function allEnded(tasks: Promise<void>[], onFailure: () => void): Promise<void> {
  const failures: unknown[] = [];
  const note = (error: unknown) => {
    failures.push(error);
    onFailure();
  };
  await Promise.all(tasks.map((task) => task.catch(note)));
  if (failures.length > 0) throw failures[0];
}

async function locate(cluster: Cluster, { topic, positions }: Share): Promise<[string, number[]][]> {
  const leaders = await leadersOf(cluster, topic, [...positions.keys()]);
  const partitions = [...positions].flatMap(([partition, offset]) => (offset === undefined ? { partition } : []));
  if (partitions.length === 0) return leaders;
  const [oldest] = await cluster.fetchTopicsOffset([{ topic, partitions, fromBeginning: true }]);
  for (const { partition, offset } of oldest?.partitions ?? []) positions.set(partition, Number(offset));
  return leaders;
}

/**
 * Fetches from each leader and handles what comes, until the signal or the first failure. Either way it ends only
 * when no batch is in hand, so a partition never has two.
 */
export async function readShare(connection: Connection<Cluster>, share: Share, until: AbortSignal): Promise<void> {
  const { topic, positions } = share;
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const end = () => ending.abort();

  async function handleInTurn(batches: Iterable<Fetched>): Promise<void> {
    for (const { partition, records, next } of batches) {
      if (signal.aborted) return;
      if (next === positions.get(partition)) continue;
      if (records.length > 0) await share.handle(records);
      positions.set(partition, next);
      share.onAdvance(partition, next);
    }
  }

  async function follow([nodeId, partitions]: [string, number[]]): Promise<void> {
    while (!signal.aborted) {
      const from = partitions.map((partition): [number, number] => [partition, positions.get(partition) ?? 0]);
      const request = { topic, nodeId, from, partitionBytes: PARTITION_BYTES, waitMs: FETCH_WAIT_MS };
      const fetch = (cluster: Cluster) => fetchRecords(cluster, request);
      const fetched = (await unlessAborted(connection.use(fetch), signal)) ?? [];
      if ("outside" in fetched) throw share.outsideLog(fetched.outside);
      const batches = fetched.values();
      await allEnded(
        Array.from({ length: share.concurrency }, () => handleInTurn(batches)),
        end,
      );
    }
  }

  if (until.aborted) return;
  until.addEventListener("abort", end);
  try {
    const located = connection.use((cluster) => locate(cluster, share));
    await allEnded(((await unlessAborted(located, signal)) ?? []).map(follow), end);
  } finally {
    until.removeEventListener("abort", end);
    // Leaders may have moved, and a fetch may still be waiting for records.
    void connection.close();
  }
}
