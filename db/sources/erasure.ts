import { itemKey } from "../../schemas/item-record.ts";
import { handOverAlerts } from "../alerts/heirs.ts";
import type { Queryable, Transaction } from "../database.ts";
import { ITEM_TABLES, withdrawForGood } from "../erasure/items.ts";
import { queueErasedKeys, scheduleSweeps, takeDueSweep } from "../erasure/sweeps.ts";
import { eraseFromIndex } from "../search/erasure.ts";

/** The tables that are emptied of a source by their source_id. Deliveries and their attempts go with alerts and notices. */
export const SOURCE_TABLES = [
  "alerts",
  "notices",
  "dead_letters",
  "source_progress",
  "source_readings",
  "source_polls",
  "source_gaps",
  "fetch_log",
  "refused_snapshots",
  "source_secrets",
  "source_aliases",
  "push_subscriptions",
  "source_import_items",
  "write_stamps",
  "replay_sources",
  "replay_snapshots",
  "replay_results",
  "replay_plans",
  "article_stamps",
  "complete_feeds",
];

/** Deletes all that is stored of a source whose row says `erased`, but its items' heads. */
async function deleteBelongings(tx: Queryable, sourceId: number): Promise<void> {
  const items = "ARRAY(SELECT id FROM item_heads WHERE source_id = $1)";
  for (const table of [...ITEM_TABLES, "revisions"]) {
    await tx.query(`DELETE FROM ${table} WHERE item_id = ANY(${items})`, [sourceId]);
  }
  for (const table of SOURCE_TABLES) await tx.query(`DELETE FROM ${table} WHERE source_id = $1`, [sourceId]);
  await eraseFromIndex(tx, sourceId);
}

/** For a source whose items have their marks, or will get them from the log. */
export async function deleteContent(tx: Queryable, sourceId: number): Promise<void> {
  await deleteBelongings(tx, sourceId);
  await tx.query("DELETE FROM item_heads WHERE source_id = $1", [sourceId]);
}

/**
 * Erases a source and counts its items; undefined if the tenant has no such source. The row stays, emptied, and is
 * published like any edit: that is what keeps a rebuild, even from an older backup, from bringing the content back.
 */
export async function eraseSource(tx: Transaction, tenantId: string, id: number): Promise<number | undefined> {
  await handOverAlerts(tx, tenantId, "source_id", id);
  // FOR UPDATE waits for every transaction that is storing the source's items or alerts.
  const found = await tx.query("SELECT FROM sources WHERE tenant_id = $1 AND id = $2 FOR UPDATE", [tenantId, id]);
  if (found.length === 0) return undefined;
  await forgetImports(tx, id);
  await tx.query(
    `UPDATE sources SET state = 'erased', url = NULL, url_key = NULL, url_sealed = NULL, title = NULL, feed_title = NULL, tags = '{}',
       kind = NULL, interval_seconds = NULL, mapping = NULL, reader = NULL, retention_days = NULL, identity = NULL, encoding = NULL,
       full_text = false, article_selector = NULL, exclude_selector = NULL
     WHERE id = $1`,
    [id],
  );
  await scheduleSweeps(tx, id);
  await deleteBelongings(tx, id);
  return withdrawForGood(tx, { column: "source_id", values: [id] }, "erased");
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
 * more record for the source's partition of the compacted topics, daily until `forMs` have passed.
 */
export async function sweepErasure(tx: Queryable, forMs: number): Promise<boolean> {
  const due = await takeDueSweep(tx, forMs);
  if (!due) return false;
  const { source_id: sourceId } = due;
  if (due.is_erased) await deleteContent(tx, sourceId);
  // The matcher may have been about to raise an alert when its item was erased.
  await tx.query(
    "DELETE FROM alerts a WHERE source_id = $1 AND EXISTS (SELECT FROM erased_items WHERE id = a.item_id)",
    [sourceId],
  );
  await tx.query("INSERT INTO source_outbox (source_id) VALUES ($1)", [sourceId]);
  // No item has an empty id, so this tombstone deletes nothing.
  await queueErasedKeys(tx, [itemKey(sourceId, "")]);
  return true;
}
