import { itemKey } from "../../schemas/item-record.ts";
import { onlyRow, type Queryable } from "../database.ts";
import { eraseFromIndex } from "../search/indexing.ts";

/** The tables that are emptied of a source by their source_id. Deliveries and their attempts go with alerts and notices. */
export const SOURCE_TABLES = [
  "alerts",
  "notices",
  "dead_letters",
  "item_heads",
  "source_progress",
  "source_readings",
  "source_polls",
  "fetch_log",
  "source_secrets",
  "source_aliases",
  "push_subscriptions",
  "source_import_items",
  "write_stamps",
  "replay_sources",
  "replay_snapshots",
  "replay_results",
  "replay_plans",
];

// Longer than a poll or a parse that was under way can take to write its outcome.
const SWEEP_AFTER_SECONDS = 120;

/** Deletes all that is stored of a source whose row says `erased`. */
export async function deleteContent(tx: Queryable, sourceId: number): Promise<void> {
  await eraseFromIndex(tx, sourceId);
  await tx.query("DELETE FROM revisions WHERE item_id = ANY(ARRAY(SELECT id FROM item_heads WHERE source_id = $1))", [
    sourceId,
  ]);
  for (const table of SOURCE_TABLES) await tx.query(`DELETE FROM ${table} WHERE source_id = $1`, [sourceId]);
}

async function queueTombstones(tx: Queryable, sourceId: number): Promise<number> {
  const [queued] = await tx.query<{ count: number }>(
    `WITH queued AS (
       INSERT INTO erased_keys (key)
       SELECT source_id || ':' || external_id FROM item_heads WHERE source_id = $1 AND revision > 0 RETURNING 1
     )
     SELECT count(*) FROM queued`,
    [sourceId],
  );
  return queued?.count ?? 0;
}

export async function queueErasedKeys(tx: Queryable, keys: string[]): Promise<void> {
  await tx.query("INSERT INTO erased_keys (key) SELECT unnest($1::text[])", [keys]);
}

export async function scheduleSweeps(tx: Queryable, sourceId: number): Promise<void> {
  await tx.query(
    "INSERT INTO erasures (source_id, sweep_at) VALUES ($1, now() + make_interval(secs => $2)) ON CONFLICT DO NOTHING",
    [sourceId, SWEEP_AFTER_SECONDS],
  );
}

/**
 * Erases a source and counts its items; undefined if the tenant has no such source. The row stays, emptied, and is
 * published like any edit: that is what keeps a rebuild, even from an older backup, from bringing the content back.
 */
export async function eraseSource(tx: Queryable, tenantId: string, id: number): Promise<number | undefined> {
  // FOR UPDATE waits for every transaction that is storing the source's items or alerts.
  const found = await tx.query("SELECT FROM sources WHERE tenant_id = $1 AND id = $2 FOR UPDATE", [tenantId, id]);
  if (found.length === 0) return undefined;
  await forgetImports(tx, id);
  await tx.query(
    `UPDATE sources SET state = 'erased', url = NULL, url_key = NULL, title = NULL, feed_title = NULL, tags = '{}',
       kind = NULL, interval_seconds = NULL, mapping = NULL WHERE id = $1`,
    [id],
  );
  await scheduleSweeps(tx, id);
  const items = await queueTombstones(tx, id);
  await deleteContent(tx, id);
  return items;
}

/** An import's repeated and unconfirmed lines name the address without the id, so this must run while it is known. */
export async function forgetImports(tx: Queryable, sourceId: number): Promise<void> {
  await tx.query(
    `DELETE FROM source_import_items WHERE (tenant_id, url_key) IN (
       SELECT tenant_id, url_key FROM sources WHERE id = $1
       UNION ALL SELECT tenant_id, url_key FROM source_aliases WHERE source_id = $1)`,
    [sourceId],
  );
}

/**
 * Sweeps one erasure that is due, and says whether there was one. Kafka closes a segment only when something is appended,
 * and compacts only closed ones, so in a quiet partition the content would stay for ever. Each sweep therefore queues one
 * more record for the source's partition of both compacted topics, daily until `forMs` have passed.
 */
export async function sweepErasure(tx: Queryable, forMs: number): Promise<boolean> {
  const [due] = await tx.query<{ source_id: number; is_last: boolean }>(
    `UPDATE erasures SET sweep_at = now() + interval '24 hours'
     WHERE source_id = (SELECT source_id FROM erasures WHERE sweep_at <= now() LIMIT 1 FOR UPDATE SKIP LOCKED)
     RETURNING source_id, erased_at + $1 * interval '1 millisecond' <= now() AS is_last`,
    [forMs],
  );
  if (!due) return false;
  const { source_id: sourceId, is_last } = due;
  if (is_last) await tx.query("DELETE FROM erasures WHERE source_id = $1", [sourceId]);
  await deleteContent(tx, sourceId);
  await tx.query("INSERT INTO source_outbox (source_id) VALUES ($1)", [sourceId]);
  // No item has an empty id, so this tombstone deletes nothing.
  await queueErasedKeys(tx, [itemKey(sourceId, "")]);
  return true;
}

export async function erasureWork(db: Queryable): Promise<{ sweeps: boolean; tombstones: boolean }> {
  return onlyRow(
    await db.query(
      "SELECT EXISTS (SELECT FROM erasures WHERE sweep_at <= now()) AS sweeps, EXISTS (TABLE erased_keys) AS tombstones",
    ),
  );
}

/** Commit only once their tombstones are published. */
export async function takeErasedKeys(tx: Queryable, limit: number): Promise<string[]> {
  const rows = await tx.query<{ key: string }>(
    "DELETE FROM erased_keys WHERE id = ANY(ARRAY(SELECT id FROM erased_keys ORDER BY id LIMIT $1)) RETURNING key",
    [limit],
  );
  return rows.map((row) => row.key);
}
