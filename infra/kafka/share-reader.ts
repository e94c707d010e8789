import { setMaxListeners } from "node:events";
import type { Cluster } from "kafkajs";
import type { IncomingRecord } from "../../schemas/topics.ts";
import { Unavailable } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import { patiently, pause, unlessAborted } from "../runtime/patience.ts";
import type { Client } from "./client.ts";
import { openCluster } from "./cluster.ts";
import { type Connection, lazyConnection } from "./connection.ts";
import { fetchRecords, heldByLeader, leadersOf } from "./fetch.ts";
import { joinSmallBatches } from "./small-batches.ts";

/** The partitions that a group has given to one member. */
export interface Share {
  topic: string;
  log: Logger;
  /** The next offset to read in each, which reading moves on. Undefined means the oldest record. */
  positions: Map<number, number | undefined>;
  concurrency: number;
  handle(records: IncomingRecord[]): Promise<void>;
  onAdvance(partition: number, next: number): void;
  outsideLog(partition: number): Error;
}

const BATCH_BYTES = 2 * 1024 * 1024;
const FETCH_WAIT_MS = 2000;
const LEADER_CHECK_MS = 5000;

type Leader = [nodeId: string, partitions: number[]];

/** A member with few partitions takes more of each. Otherwise copies would only share out what one already has in hand. */
const partitionBytesOf = ({ concurrency, positions }: Share) =>
  Math.floor(BATCH_BYTES * Math.max(concurrency / positions.size, 1));

/** Unlike `Promise.all`, it lets no task run on behind a failure. */
async function allEnded(tasks: Promise<void>[]): Promise<void> {
  await Promise.allSettled(tasks);
  await Promise.all(tasks);
}

async function locate(cluster: Cluster, { topic, positions }: Share): Promise<Leader[]> {
  const leaders = await leadersOf(cluster, topic, [...positions.keys()]);
  const partitions = [...positions].flatMap(([partition, offset]) => (offset === undefined ? { partition } : []));
  if (partitions.length === 0) return leaders;
  const [oldest] = await cluster.fetchTopicsOffset([{ topic, partitions, fromBeginning: true }]);
  for (const { partition, offset } of oldest?.partitions ?? []) positions.set(partition, Number(offset));
  return leaders;
}

/** A replica that lags says that an offset is outside the log, too. */
async function explainOutside(connection: Connection<Cluster>, share: Share, partition: number): Promise<Error> {
  const { from, to } = await connection.use((cluster) => heldByLeader(cluster, share.topic, partition));
  const offset = share.positions.get(partition) ?? from;
  if (offset < from || offset > to) return share.outsideLog(partition);
  return new Unavailable(`Kafka is unavailable (a replica of ${share.topic}-${partition} is behind its leader)`);
}

/** One fetch from one leader, and the handling of what comes. It ends only when none of its batches is in hand. */
async function readFrom(
  connection: Connection<Cluster>,
  share: Share,
  [nodeId, partitions]: Leader,
  { waitMs, signal }: { waitMs: number; signal: AbortSignal },
): Promise<void> {
  const { topic, positions } = share;
  const from = partitions.map((partition): [number, number] => [partition, positions.get(partition) ?? 0]);
  const request = { topic, nodeId, from, partitionBytes: partitionBytesOf(share), waitMs };
  const fetching = connection.use((cluster) => fetchRecords(cluster, request));
  const fetched = (await unlessAborted(fetching, signal)) ?? [];
  if ("outside" in fetched) throw await explainOutside(connection, share, fetched.outside);

  const groups = joinSmallBatches(fetched.filter(({ partition, next }) => next !== positions.get(partition))).values();
  async function handleInTurn(): Promise<void> {
    for (const batches of groups) {
      if (signal.aborted) return;
      const records = batches.flatMap((batch) => batch.records);
      if (records.length > 0) await share.handle(records);
      for (const { partition, next } of batches) {
        positions.set(partition, next);
        share.onAdvance(partition, next);
      }
    }
  }
  await allEnded(Array.from({ length: share.concurrency }, handleInTurn));
}

/** Finds the leaders, and shows that each can be read by reading from it once. */
async function reachLeaders(connection: Connection<Cluster>, share: Share, signal: AbortSignal): Promise<Leader[]> {
  const locating = connection.use((cluster) => locate(cluster, share));
  const leaders = (await unlessAborted(locating, signal)) ?? [];
  await allEnded(leaders.map((leader) => readFrom(connection, share, leader, { waitMs: 0, signal })));
  return leaders;
}

/** Reads until the signal, or until one of the leaders fails or is no longer one. */
async function followLeaders(connection: Connection<Cluster>, share: Share, leaders: Leader[], until: AbortSignal) {
  const ending = new AbortController();
  const { signal } = ending;
  const end = () => ending.abort();
  async function follow(leader: Leader): Promise<void> {
    while (!signal.aborted && !until.aborted)
      await readFrom(connection, share, leader, { waitMs: FETCH_WAIT_MS, signal });
  }
  // A former leader goes on answering, with no error, for as long as it is a replica.
  async function watchLeaders(): Promise<void> {
    for (let now: Leader[] | undefined = leaders; now?.join(" ") === leaders.join(" "); ) {
      await pause(LEADER_CHECK_MS, signal);
      if (signal.aborted) return;
      const asking = connection.use((cluster) => leadersOf(cluster, share.topic, [...share.positions.keys()]));
      now = await unlessAborted(asking, signal);
    }
  }
  setMaxListeners(0, signal);
  until.addEventListener("abort", end);
  await allEnded([...leaders.map(follow), watchLeaders()].map((task) => task.finally(end)))
    .catch((error) => (error instanceof Unavailable ? undefined : Promise.reject(error)))
    .finally(() => until.removeEventListener("abort", end));
}

/** Reads the share until the signal, waiting out outages. A partition never has two batches in hand. */
export async function readShare(client: Client, share: Share, signal: AbortSignal): Promise<void> {
  const connection = lazyConnection(() => openCluster(client));
  try {
    while (!signal.aborted) {
      const leaders = await patiently(share.log, signal, () => reachLeaders(connection, share, signal));
      await followLeaders(connection, share, leaders, signal);
    }
  } finally {
    await connection.close();
  }
}
