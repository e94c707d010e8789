// Alerts that the matcher has yet to publish.
import type { Alert } from "../../schemas/records.ts";
import type { Queryable } from "../database.ts";
import { ENTRY_COLUMNS, type EntryRow, entryOf } from "../items/revisions.ts";

export async function hasUnpublishedAlerts(db: Queryable): Promise<boolean> {
  return (await db.query("SELECT FROM alert_outbox LIMIT 1")).length > 0;
}

type QueuedAlert = Alert & { amendments: number };

export const PUBLISHER_LOCK = 728314529;

/** The next alerts, unless another transaction is publishing. Their rows are not locked, or an erasure would wait for the broker. */
export async function takeUnpublishedAlerts(tx: Queryable, limit: number): Promise<QueuedAlert[]> {
  if ((await tx.query("SELECT WHERE pg_try_advisory_xact_lock($1)", [PUBLISHER_LOCK])).length === 0) return [];
  const rows = await tx.query<EntryRow & Omit<QueuedAlert, "item" | "created_at"> & { created_at: Date }>(
    `WITH taken AS (SELECT * FROM alert_outbox ORDER BY alert_id LIMIT $1)
     SELECT a.id, a.tenant_id AS tenant, a.item_id, a.revision, a.created_at, a.matches, taken.amendments, ${ENTRY_COLUMNS}
     FROM taken, LATERAL (SELECT * FROM alerts WHERE id = taken.alert_id OFFSET 0) a,
       LATERAL (SELECT * FROM item_heads WHERE id = a.item_id OFFSET 0) h,
       LATERAL (SELECT * FROM revisions WHERE item_id = a.item_id AND revision = a.revision OFFSET 0) r
     ORDER BY a.id`,
    [limit],
  );
  return rows.map((row) => {
    const { id, tenant, item_id, revision, created_at, matches, amendments } = row;
    return {
      id,
      tenant,
      item_id,
      revision,
      created_at: created_at.getTime(),
      matches,
      amendments,
      item: entryOf(row).item,
    };
  });
}

export async function markAlertsPublished(tx: Queryable, alerts: QueuedAlert[]): Promise<void> {
  // Locked in the order in which an amendment locks them.
  await tx.query(
    `DELETE FROM alert_outbox WHERE alert_id = ANY(ARRAY(
       SELECT alert_id FROM alert_outbox JOIN unnest($1::bigint[], $2::integer[]) AS sent (alert_id, amendments)
         USING (alert_id, amendments)
       ORDER BY alert_id FOR UPDATE OF alert_outbox))`,
    [alerts.map(({ id }) => id), alerts.map(({ amendments }) => amendments)],
  );
}
