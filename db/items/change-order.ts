import type { Change, Position } from "../../schemas/records.ts";
import type { Queryable } from "../database.ts";
import { findMarks, queueErasureRepairs } from "../erasure/marks.ts";

export type SeenChange = Pick<Change, "seq" | "item_id" | "external_id" | "revision"> & Position;

interface Watermark {
  partition: number;
  last_offset: number;
  highest_seq: number;
}

/** How far a partition has been dealt with. */
type WatermarkOf = (partition: number) => Watermark;

/** The events that lie in the log behind a higher number. The relay sends in order, so they are repeats or came late. */
function findLate(watermarkOf: WatermarkOf, seen: SeenChange[]): { late: SeenChange[]; moved: Watermark[] } {
  const moved = new Map<number, Watermark>();
  const late: SeenChange[] = [];
  for (const change of seen) {
    const { partition, offset, seq } = change;
    const { last_offset, highest_seq } = moved.get(partition) ?? watermarkOf(partition);
    if (offset <= last_offset) continue;
    if (seq < highest_seq) late.push(change);
    moved.set(partition, { partition, last_offset: offset, highest_seq: Math.max(highest_seq, seq) });
  }
  return { late, moved: [...moved.values()] };
}

export async function readWatermarks(db: Queryable): Promise<WatermarkOf> {
  const rows = await db.query<Watermark>("SELECT partition, last_offset, highest_seq FROM change_watermarks");
  const saved = new Map(rows.map((row) => [row.partition, row]));
  return (partition) => saved.get(partition) ?? { partition, last_offset: -1, highest_seq: 0 };
}

/** Whether this very record has been through before. Offsets start again in a topic that is made anew; numbers never do. */
export function isBehind({ partition, offset, seq }: SeenChange, watermarkOf: WatermarkOf): boolean {
  const { last_offset, highest_seq } = watermarkOf(partition);
  return offset <= last_offset && seq <= highest_seq;
}

/**
 * A stalled send can land after a newer event of the same item, and compaction would then keep the older one. The
 * reader of the changes topic passes each batch through here when it is done with it, which has the relay publish such
 * an item again.
 */
export async function watchChangeOrder(db: Queryable, seen: SeenChange[], before: WatermarkOf): Promise<void> {
  const { late, moved } = findLate(before, seen);
  const marks = await findMarks(
    db,
    late.map((change) => change.item_id),
  );
  await queueErasureRepairs(
    db,
    late.filter(({ item_id, seq }) => seq < (marks.get(item_id)?.seq ?? 0)),
  );
  await db.query(
    `WITH repairs AS (
       INSERT INTO change_repairs (item_id)
       SELECT DISTINCT h.id FROM unnest($2::bigint[], $3::integer[]) AS late (item_id, revision)
       JOIN item_heads h ON h.id = late.item_id AND h.revision > late.revision
     )
     INSERT INTO change_watermarks AS w
     SELECT * FROM json_populate_recordset(NULL::change_watermarks, $1) ORDER BY partition
     ON CONFLICT (partition) DO UPDATE SET last_offset = excluded.last_offset, highest_seq = excluded.highest_seq
     WHERE excluded.last_offset > w.last_offset`,
    [JSON.stringify(moved), late.map((change) => change.item_id), late.map((change) => change.revision)],
  );
}
