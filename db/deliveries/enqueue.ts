import type { Queryable } from "../database.ts";

export interface AlertToDeliver {
  alertId: number;
  tenantId: string;
  /** Null for all of the tenant's channels. */
  channelIds: number[] | null;
}

/** Queues each alert once for each of its channels. On a digest channel it falls due when the current period ends. */
export async function queueAlertDeliveries(tx: Queryable, alerts: AlertToDeliver[]): Promise<void> {
  if (alerts.length === 0) return;
  await tx.query(
    `WITH c AS (
       SELECT id, tenant_id,
              coalesce(date_bin(period, now(), '2000-01-01T00:00Z') + period, now()) AS due_at
       FROM channels, make_interval(mins => digest_minutes) AS period
       WHERE tenant_id = ANY($2)
       -- The lock keeps a channel from being removed between this read and the foreign key's check.
       FOR KEY SHARE OF channels
     )
     INSERT INTO deliveries (alert_id, tenant_id, channel_id, due_at)
     SELECT a."alertId", c.tenant_id, c.id, c.due_at
     FROM json_to_recordset($1) AS a ("alertId" bigint, "tenantId" text, "channelIds" integer[])
     JOIN c ON c.tenant_id = a."tenantId" AND (a."channelIds" IS NULL OR c.id = ANY(a."channelIds"))
     ORDER BY a."alertId", c.id
     ON CONFLICT (alert_id, channel_id) DO NOTHING`,
    [JSON.stringify(alerts), [...new Set(alerts.map((alert) => alert.tenantId))]],
  );
}

/** These items are back, or have a live copy, so what was not sent while they were withdrawn is news after all. */
export async function requeueSkipped(tx: Queryable, itemIds: number[]): Promise<void> {
  if (itemIds.length === 0) return;
  await tx.query(
    `UPDATE deliveries SET status = 'pending', due_at = now(), digest_id = NULL, last_error = NULL
     WHERE status = 'skipped' AND alert_id = ANY(ARRAY(SELECT id FROM alerts WHERE item_id = ANY($1)))`,
    [itemIds],
  );
}

/**
 * Starts finished deliveries afresh, drops their dead letters, and gives the ids of those that it started. One that had
 * arrived gets a new message id, or its receiver would take it for a repeat and drop it.
 */
export async function sendAgain(db: Queryable, deliveryIds: number[]): Promise<number[]> {
  const rows = await db.query<{ id: number }>(
    `WITH queued AS (
       UPDATE deliveries SET status = 'pending', due_at = now(), failures = 0, digest_id = NULL, sent_at = NULL,
         message_id = CASE WHEN status = 'sent' OR digest_id IS NOT NULL THEN gen_random_uuid() ELSE message_id END
       WHERE id = ANY($1) AND due_at IS NULL
       RETURNING id
     ), dropped AS (DELETE FROM dead_letters WHERE delivery_id IN (SELECT id FROM queued))
     SELECT id FROM queued`,
    [deliveryIds],
  );
  return rows.map((row) => row.id);
}
