import type { Change } from "../../schemas/records.ts";
import { onlyRow, type Queryable, type Transaction } from "../database.ts";
import { CHANGE_COLUMNS, type ChangeRow, changeOf, fitsBatch } from "./revisions.ts";

/** One cheap read, so that an idle relay takes no lock and writes nothing. */
export async function outboxState(db: Queryable) {
  const [state] = await db.query<{
    last_seq: number;
    changes: boolean;
    repairs: boolean;
    sources: boolean;
    learned: boolean;
    /** The number of the last placement, if any is unpublished. */
    stories: number | null;
  }>(
    `SELECT last_seq, last_seq > published_seq AS changes, EXISTS (SELECT FROM change_repairs) AS repairs,
            EXISTS (SELECT FROM source_outbox) AS sources, EXISTS (SELECT FROM learned_repairs) AS learned,
            (SELECT last_seq FROM story_counter WHERE last_seq > published_story_seq) AS stories
     FROM change_counter, relay`,
  );
  return state ?? { last_seq: 0, changes: false, repairs: false, sources: false, learned: false, stories: null };
}

/** Makes this transaction the relay and says how far it has got; undefined if another is the relay now. */
export async function lockRelay(tx: Queryable): Promise<number | undefined> {
  const [relay] = await tx.query<{ published_seq: number }>("SELECT published_seq FROM relay FOR UPDATE SKIP LOCKED");
  return relay?.published_seq;
}

/** Like `lockRelay`, but waits its turn. */
export async function holdRelay(tx: Queryable): Promise<number> {
  return onlyRow(await tx.query<{ published_seq: number }>("SELECT published_seq FROM relay FOR UPDATE")).published_seq;
}

export async function areAllStored(tx: Queryable, afterSeq: number, count: number): Promise<boolean> {
  const sql = "SELECT FROM revisions WHERE seq > $1 AND seq <= $2 HAVING count(*) = $2 - $1";
  return (await tx.query(sql, [afterSeq, afterSeq + count])).length > 0;
}

export function markPublished(tx: Transaction, seq: number): void {
  // Losing this write in a crash only repeats some events, so it need not wait for the disk.
  tx.atCommit(`SET LOCAL synchronous_commit = off; UPDATE relay SET published_seq = ${seq}`);
}

/**
 * The newest published event of each item that needs it published again. An expired item's comes without its id if a new
 * item has that now, since its tombstone would delete the new one.
 */
export async function takeRepairs(tx: Queryable, publishedSeq: number, limit: number): Promise<Change[]> {
  const rows = await tx.query<ChangeRow>(
    `WITH due AS (
       SELECT c.id, ${fitsBatch("c.id")} AS fits
       FROM (SELECT * FROM change_repairs ORDER BY id LIMIT $2) c
       LEFT JOIN LATERAL (SELECT * FROM revisions WHERE item_id = c.item_id ORDER BY revision DESC LIMIT 1) r ON true
     ), taken AS (
       DELETE FROM change_repairs WHERE id = ANY (ARRAY(SELECT id FROM due WHERE fits)) RETURNING item_id
     )
     SELECT ${CHANGE_COLUMNS}
     FROM (SELECT DISTINCT item_id FROM taken) t,
       LATERAL (SELECT id, tenant_id, source_id, fetched_at,
                       CASE WHEN head_revision IS NOT NULL OR NOT EXISTS (
                         SELECT FROM item_heads WHERE source_id = k.source_id AND external_id = k.external_id AND revision > 0
                       ) THEN external_id END AS external_id
                FROM known_items k WHERE id = t.item_id OFFSET 0) h,
       LATERAL (SELECT * FROM revisions WHERE item_id = h.id ORDER BY revision DESC LIMIT 1) r
     WHERE r.seq <= $1
     ORDER BY r.seq`,
    [publishedSeq, limit],
  );
  return rows.map(changeOf);
}
