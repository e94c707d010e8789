import { itemKey } from "../../schemas/item-record.ts";
import type { AlertFacts, RevisionFacts } from "../../services/domain/trace/facts.ts";
import type { Queryable } from "../database.ts";
import { attemptsOf, listDeliveries } from "../deliveries/log.ts";

export interface TracedItem {
  id: number;
  source_id: number;
  external_id: string;
  title: string | null;
  revisions: number;
}

const DELIVERIES_SHOWN = 1000;

export async function findTracedItem(db: Queryable, tenantId: string, id: number): Promise<TracedItem | undefined> {
  const [item] = await db.query<TracedItem>(
    `SELECT id, source_id, external_id, revision AS revisions,
       (SELECT title FROM revisions WHERE item_id = h.id AND change <> 'withdrawn' ORDER BY revision DESC LIMIT 1) AS title
     FROM item_heads h WHERE tenant_id = $1 AND id = $2`,
    [tenantId, id],
  );
  return item;
}

// A poll is logged when it ends, and the log is a ring, so a row is this revision's only if the one before it is older.
const POLL = `(
  SELECT json_build_object('status', f.status, 'bytes', f.bytes, 'response_ms', f.response_ms) FROM fetch_log f
  WHERE f.source_id = $2 AND f.outcome = 'changed' AND f.fetched_at BETWEEN t.observed_at AND r.committed_at + interval '10 s'
    AND (f.number = 1 OR EXISTS (
      SELECT FROM fetch_log WHERE source_id = $2 AND number = f.number - 1 AND fetched_at <= t.observed_at + interval '1 ms'))
  ORDER BY f.number LIMIT 1)`;

interface Row extends Omit<RevisionFacts, "is_matched" | "letter" | "alert"> {
  letter_id: number | null;
  letter_error: string;
  failed_at: Date;
}

async function alertsOf(db: Queryable, tenantId: string, itemId: number, revisions: number[]) {
  const rows = await db.query<Omit<AlertFacts, "deliveries"> & { revision: number }>(
    `SELECT id, revision, jsonb_path_query_array(matches, '$[*].name') AS rules, held_reason, same_as_item_id,
            coalesce(withheld, '[]') AS withheld, created_at, released_at,
            EXISTS (SELECT FROM sent_to_removed_channels WHERE alert_id = id) AS reached_removed_channel
     FROM alerts WHERE item_id = $1 AND revision = ANY($2)`,
    [itemId, revisions],
  );
  const alerts = new Map<number, AlertFacts>();
  for (const { revision, ...alert } of rows) {
    const deliveries: AlertFacts["deliveries"] = [];
    for (const delivery of await listDeliveries(db, tenantId, { alert_id: alert.id }, undefined, DELIVERIES_SHOWN)) {
      deliveries.unshift({ ...delivery, attempts: delivery.attempts > 0 ? await attemptsOf(db, delivery.id) : [] });
    }
    alerts.set(revision, { ...alert, deliveries });
  }
  return alerts;
}

/** What is on record about a range of an item's revisions, oldest first. */
export async function revisionFacts(
  db: Queryable,
  tenantId: string,
  item: TracedItem,
  { from, to }: { from: number; to: number },
): Promise<Omit<RevisionFacts, "is_matched">[]> {
  const rows = await db.query<Row>(
    `SELECT r.seq, r.revision, r.change, r.origin, r.replay, r.committed_at, t.observed_at, ${POLL} AS poll,
       CASE WHEN r.snapshot_offset IS NOT NULL
            THEN json_build_object('partition', r.snapshot_partition, 'offset', r.snapshot_offset) END AS snapshot,
       r.seq <= (SELECT published_seq FROM relay) AS is_published,
       ARRAY(SELECT waits_for FROM waiting_changes WHERE item_id = $1 AND seq = r.seq ORDER BY waits_for) AS waits_for,
       l.id AS letter_id, l.error AS letter_error, l.failed_at
     FROM revisions r
     CROSS JOIN LATERAL (SELECT to_timestamp(r.stamp / 1000 / 1000.0) AS observed_at) t
     LEFT JOIN LATERAL (
       SELECT id, error, failed_at FROM dead_letters
       WHERE tenant_id = $3 AND stage = 'matcher' AND key = $4 AND failed_at >= r.committed_at ORDER BY id LIMIT 1
     ) l ON true
     WHERE r.item_id = $1 AND r.revision BETWEEN $5::bigint AND $6::bigint ORDER BY r.revision`,
    [item.id, item.source_id, tenantId, itemKey(item.source_id, item.external_id), from, to],
  );
  const alerts = await alertsOf(
    db,
    tenantId,
    item.id,
    rows.map(({ revision }) => revision),
  );
  return rows.map(({ letter_id: id, letter_error: error, failed_at, ...row }) => ({
    ...row,
    letter: id === null ? null : { id, error, failed_at },
    alert: alerts.get(row.revision) ?? null,
  }));
}
