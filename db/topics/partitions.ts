import type { Queryable } from "../database.ts";

/** By the topic's full name. */
export async function settledPartitions(db: Queryable): Promise<Map<string, number>> {
  const rows = await db.query<{ topic: string; partitions: number }>("SELECT topic, partitions FROM topic_partitions");
  return new Map(rows.map(({ topic, partitions }) => [topic, partitions]));
}

export async function settlePartitions(db: Queryable, topic: string, partitions: number): Promise<void> {
  await db.query("INSERT INTO topic_partitions VALUES ($1, $2) ON CONFLICT (topic) DO UPDATE SET partitions = $2", [
    topic,
    partitions,
  ]);
}
