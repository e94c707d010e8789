// What has outlived its retention. `days` is the installation's, and null keeps everything that no source limits.
import { bigintArray } from "../columns.ts";
import type { Queryable, Transaction } from "../database.ts";
import { lockSourcesOf, removeItems } from "./items.ts";

/** Null for a source, or a notice of no source, that keeps everything. */
const cutoff = (ownDays: string) => `now() - make_interval(days => nullif(coalesce(${ownDays}, $1::integer), 0))`;

// A complete feed's live items are its present state, and a served snapshot must have them all.
const expired = (which: string) => `
  WITH limited AS MATERIALIZED (
    SELECT s.id, ${cutoff("s.retention_days")} AS cutoff,
           (SELECT is_complete FROM served_sources WHERE id = s.id) IS TRUE AS is_complete
    FROM sources s WHERE ${cutoff("s.retention_days")} IS NOT NULL
  )
  SELECT h.id FROM item_heads h JOIN limited s ON s.id = h.source_id
  WHERE ${which} AND h.fetched_at < s.cutoff AND (h.withdrawn OR NOT s.is_complete)
    AND (SELECT committed_at < s.cutoff AND seq <= (SELECT published_seq FROM relay)
         FROM revisions WHERE item_id = h.id AND revision = h.revision)
    AND (SELECT true FROM alerts a JOIN deliveries d ON d.alert_id = a.id
         WHERE a.item_id = h.id AND d.due_at IS NOT NULL LIMIT 1) IS NULL`;

export async function hasRetention(db: Queryable): Promise<boolean> {
  return (await db.query("SELECT FROM sources WHERE retention_days > 0 LIMIT 1")).length > 0;
}

export async function lastItemId(db: Queryable): Promise<number> {
  return (await db.query<{ id: number | null }>("SELECT max(id) AS id FROM item_heads"))[0]?.id ?? 0;
}

/** The expired items among those with ids above `after`, up to and including `last`. */
export async function findExpired(db: Queryable, days: number | null, after: number, last: number): Promise<number[]> {
  const rows = await db.query<{ id: number }>(`${expired("h.id > $2 AND h.id <= $3")} ORDER BY h.id`, [
    days,
    after,
    last,
  ]);
  return rows.map(({ id }) => id);
}

/** Removes those of the items that are still expired once nothing can change them, and counts them. */
export async function expireItems(tx: Transaction, days: number | null, ids: number[]): Promise<number> {
  await lockSourcesOf(tx, ids);
  const rows = await tx.query<{ id: number }>(expired("h.id = ANY($2)"), [days, bigintArray(ids)]);
  return removeItems(
    tx,
    rows.map(({ id }) => id),
    "expired",
  );
}

export async function expireNotices(db: Queryable, days: number | null): Promise<void> {
  await db.query(
    `DELETE FROM notices n WHERE created_at < ${cutoff("(SELECT retention_days FROM sources WHERE id = n.source_id)")}
       AND NOT EXISTS (SELECT FROM deliveries WHERE notice_id = n.id AND due_at IS NOT NULL)`,
    [days],
  );
}
