import type { Queryable } from "../database.ts";

/** Queues stored alerts for these channels, or for all of the tenant's if that is null. */
export async function queueAlertDeliveries(
  tx: Queryable,
  tenantId: string,
  alertIds: number[],
  channelIds: number[] | null,
): Promise<void> {
  await tx.query(
    `SELECT queue_alert_deliveries($1, ARRAY(
       SELECT jsonb_populate_record(NULL::judged_alert, jsonb_build_object('id', id, 'matches', matches, 'channel_ids', $3::integer[]))
       FROM alerts WHERE id = ANY($2)))`,
    [tenantId, alertIds, channelIds],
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
         reached = CASE WHEN status = 'sent' THEN '{}' ELSE reached END,
         message_id = CASE WHEN status = 'sent' OR digest_id IS NOT NULL THEN gen_random_uuid() ELSE message_id END
       WHERE id = ANY($1) AND due_at IS NULL
       RETURNING id
     ), dropped AS (DELETE FROM dead_letters WHERE delivery_id IN (SELECT id FROM queued))
     SELECT id FROM queued`,
    [deliveryIds],
  );
  return rows.map((row) => row.id);
}

/** Ends a retrying delivery's wait, and its channel's. The rest of its digest goes too, since they share an id. */
export async function retryNow(db: Queryable, deliveryId: number): Promise<boolean> {
  const rows = await db.query(
    `WITH asked AS (SELECT id, channel_id, digest_id FROM deliveries WHERE id = $1 AND status = 'retrying'),
       channel AS (UPDATE channels SET resume_at = now() WHERE id = (SELECT channel_id FROM asked) RETURNING id)
     UPDATE deliveries d SET due_at = least(d.due_at, now()) FROM asked
     WHERE d.channel_id = (SELECT id FROM channel) AND d.due_at IS NOT NULL
       AND (d.id = asked.id OR d.digest_id = asked.digest_id)
     RETURNING 1`,
    [deliveryId],
  );
  return rows.length > 0;
}
