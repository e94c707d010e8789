import type { Change } from "../schemas/records.ts";
import type { Queryable } from "./database.ts";

export type SeenChange = Pick<Change, "seq" | "item_id" | "revision"> & { offset: number };

interface Watermark {
  last_offset: number;
  highest_seq: number;
}

/** The events that lie in the log behind a higher number. The relay sends in order, so they are repeats or came late. */
function findLate(watermark: Watermark, seen: SeenChange[]): { late: SeenChange[]; watermark: Watermark } {
  let { last_offset, highest_seq } = watermark;
  const late: SeenChange[] = [];
  for (const change of seen) {
    if (change.offset <= last_offset) continue;
    if (change.seq < highest_seq) late.push(change);
    highest_seq = Math.max(highest_seq, change.seq);
    last_offset = change.offset;
  }
  return { late, watermark: { last_offset, highest_seq } };
}

/** Gives a function from a partition to how far it has been dealt with. */
export async function readWatermarks(db: Queryable): Promise<(partition: number) => Watermark> {
  const rows = await db.query<Watermark & { partition: number }>("SELECT * FROM change_watermarks");
  return (partition) => rows.find((row) => row.partition === partition) ?? { last_offset: -1, highest_seq: 0 };
}

/** Whether this very record has been through before. Offsets start again in a topic that is made anew; numbers never do. */
export const isBehind = ({ offset, seq }: SeenChange, { last_offset, highest_seq }: Watermark): boolean =>
  offset <= last_offset && seq <= highest_seq;

/**
 * A stalled send can land after a newer event of the same item, and compaction would then keep the older one. The
 * reader of the changes topic passes each batch through here when it is done with it, which has the relay publish such
 * an item again.
 */
export async function watchChangeOrder(
  db: Queryable,
  partition: number,
  seen: SeenChange[],
  before?: Watermark,
): Promise<void> {
  const { late, watermark } = findLate(before ?? (await readWatermarks(db))(partition), seen);
  await db.query(
    `WITH repairs AS (
       INSERT INTO change_repairs (item_id)
       SELECT DISTINCT h.id FROM unnest($4::bigint[], $5::integer[]) AS late (item_id, revision)
       JOIN item_heads h ON h.id = late.item_id AND h.revision > late.revision
     )
     INSERT INTO change_watermarks AS w (partition, last_offset, highest_seq) VALUES ($1, $2, $3)
     ON CONFLICT (partition) DO UPDATE SET last_offset = excluded.last_offset, highest_seq = excluded.highest_seq
     WHERE excluded.last_offset > w.last_offset`,
    [
      partition,
      watermark.last_offset,
      watermark.highest_seq,
      late.map((change) => change.item_id),
      late.map((change) => change.revision),
    ],
  );
}
