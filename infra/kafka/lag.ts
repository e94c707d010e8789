import type { Topic } from "../../schemas/topics.ts";
import type { Bus } from "./bus.ts";

export interface GroupLag {
  records: number;
  /** When the oldest unread record was appended. */
  oldestAt: number | null;
  /** The sum of the committed offsets, which grows as the group works. */
  position: number;
  /** The partitions whose committed offset is outside the log, each with the oldest offset that is left. */
  outside: Map<number, number>;
}

export const sum = (numbers: Iterable<number>) => [...numbers].reduce((total, number) => total + number, 0);

export async function groupLag(bus: Bus, topic: Topic, group: string): Promise<GroupLag> {
  // Offsets are read before the log's end, so that a busy group never seems to be past it.
  const committed = await bus.admin.committedOffsets(topic, group);
  const outside = new Map<number, number>();
  const unread = (await bus.admin.ranges(topic)).flatMap(({ partition, from, to }) => {
    const next = committed.get(partition) ?? from;
    if (next < from || next > to) outside.set(partition, from);
    const start = outside.get(partition) ?? next;
    return start < to ? { partition, from: start, to } : [];
  });
  const times = await Promise.all(unread.map((range) => bus.firstTimestamp(topic, range)));
  const known = times.filter((time) => time !== undefined);
  return {
    records: sum(unread.map(({ from, to }) => to - from)),
    oldestAt: known.length > 0 ? Math.min(...known) : null,
    position: sum(committed.values()),
    outside,
  };
}
