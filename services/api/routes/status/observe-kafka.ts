import type { Bus } from "../../../../infra/kafka/bus.ts";
import { groupLag, sum } from "../../../../infra/kafka/lag.ts";
import { Unavailable } from "../../../../infra/runtime/errors.ts";
import { pause } from "../../../../infra/runtime/patience.ts";
import { TOPIC_NAMES } from "../../../../schemas/topics.ts";
import type { Status } from "./shapes.ts";

export const TOPIC_OF = { normalizer: "snapshots", sink: "items", matcher: "changes" } as const;

// A frozen broker would hold a request for half a minute, which is longer than a health check waits.
const DEADLINE_MS = 6000;

async function diskOf(bus: Bus): Promise<Omit<Status["disk"], "database_bytes">> {
  // Not every service that speaks Kafka's protocol answers this.
  const folders = await bus.admin.logDirs().catch(() => []);
  const held = folders.flatMap((folder) => folder.topics);
  const topics = (folders.length > 0 ? TOPIC_NAMES : []).map(bus.topicName).map((name) => ({
    name,
    bytes: sum(held.filter((topic) => topic.name === name).map((topic) => topic.bytes)),
  }));
  const volumes = folders.flatMap(({ totalBytes, freeBytes }) =>
    totalBytes && freeBytes !== null ? { total_bytes: totalBytes, free_bytes: freeBytes } : [],
  );
  return { topics, kafka_volume: volumes.sort((a, b) => a.free_bytes - b.free_bytes)[0] ?? null };
}

async function observe(bus: Bus) {
  const group = async (name: keyof typeof TOPIC_OF) => ({
    ...(await groupLag(bus, TOPIC_OF[name], name)),
    copies: await bus.admin.members(name),
  });
  return {
    normalizer: await group("normalizer"),
    sink: await group("sink"),
    matcher: await group("matcher"),
    notifiers: await bus.admin.members("notifier"),
    disk: await diskOf(bus),
  };
}

export function observeKafka(bus: Bus): ReturnType<typeof observe> {
  const answered = new AbortController();
  const deadline = pause(DEADLINE_MS, answered.signal).then(() => {
    throw new Unavailable(`Kafka is unavailable (no answer in ${DEADLINE_MS / 1000} s)`);
  });
  return Promise.race([observe(bus), deadline]).finally(() => answered.abort());
}
