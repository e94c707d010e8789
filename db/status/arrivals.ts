import type { Queryable } from "../database.ts";

// The longest chart shows 30 days.
const ARRIVALS_KEPT = "35 days";

/** Leaves one row for each tenant and past minute. */
export async function foldArrivals(db: Queryable): Promise<void> {
  await db.query(
    `WITH taken AS (
       DELETE FROM item_arrivals WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM item_arrivals
         WHERE minute < now() - $1::interval OR NOT folded AND minute < now() - interval '2 minutes'
         FOR UPDATE SKIP LOCKED))
       RETURNING tenant_id, minute, items
     )
     INSERT INTO item_arrivals (tenant_id, minute, items, folded)
     SELECT tenant_id, minute, sum(items), true FROM taken WHERE minute >= now() - $1::interval GROUP BY 1, 2`,
    [ARRIVALS_KEPT],
  );
}

/** Buckets are aligned to UTC, oldest first, and the last is the one under way. */
export function activity(db: Queryable, tenantId: string, stepSeconds: number, buckets: number) {
  return db.query<{ at: Date; items: number; alerts: number }>(
    `SELECT at,
            (SELECT greatest(sum(items), 0)::bigint FROM item_arrivals
             WHERE tenant_id = $1 AND minute >= at AND minute < at + step) AS items,
            (SELECT count(*) FROM alerts
             WHERE tenant_id = $1 AND held_reason IS NULL AND created_at >= at AND created_at < at + step) AS alerts
     FROM make_interval(secs => $2) AS step, generate_series($3::integer - 1, 0, -1) AS back,
          date_bin(step, now() - back * step, 'epoch') AS at
     ORDER BY at`,
    [tenantId, stepSeconds, buckets],
  );
}
