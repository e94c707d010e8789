import type { Alert, Match } from "../../schemas/records.ts";
import type { LedgerEntry } from "../../services/domain/alerts/ledger.ts";
import { channelsOf, type Rule } from "../../services/domain/rules/rule.ts";
import type { Queryable } from "../database.ts";
import { queueAlertDeliveries } from "../deliveries/enqueue.ts";
import { ENTRY_COLUMNS, type EntryRow, entryOf } from "../items/revisions.ts";
import { listRules } from "../rules/rules.ts";
import { linkKeysOf } from "./link-keys.ts";

const ALERTS_LOCK = 728314510;

/**
 * Makes the transaction the only one that adds to the tenant's alerts, since two feeds with one article can be on
 * different matchers. Returns those of the sources that are still there, and makes their erasure wait.
 */
export async function lockAlerts(tx: Queryable, tenantId: string, sourceIds: number[]): Promise<Map<number, string>> {
  const rows = await tx.query<{ id: number; title: string | null }>(
    `SELECT id, coalesce(title, feed_title) AS title FROM sources
     WHERE (SELECT pg_advisory_xact_lock($2, hashtext($3))) IS NOT NULL AND id = ANY($1) AND state IN ('active', 'paused')
     ORDER BY id FOR KEY SHARE`,
    [sourceIds, ALERTS_LOCK, tenantId],
  );
  return new Map(rows.map(({ id, title }) => [id, title ?? `Source ${id}`]));
}

async function insertAlerts(tx: Queryable, tenantId: string, entries: LedgerEntry[]): Promise<Map<string, number>> {
  const given = entries.map(({ profile, matches, isEdit, heldReason, sameAsItemId }) => ({
    item_id: profile.itemId,
    revision: profile.revision,
    source_id: profile.sourceId,
    matches,
    is_edit: isEdit,
    link_key: linkKeysOf(tenantId, profile)[0],
    held_reason: heldReason,
    same_as_item_id: sameAsItemId,
  }));
  const columns = "item_id, revision, source_id, matches, is_edit, link_key, held_reason, same_as_item_id";
  const rows = await tx.query<{ id: number; item_id: number; revision: number }>(
    `WITH added AS (
       INSERT INTO alerts (tenant_id, ${columns}) SELECT $1, ${columns} FROM json_populate_recordset(NULL::alerts, $2)
       RETURNING id, item_id, revision, held_reason
     ), queued AS (INSERT INTO alert_outbox SELECT id FROM added WHERE held_reason IS NULL)
     SELECT id, item_id, revision FROM added`,
    [tenantId, JSON.stringify(given)],
  );
  return new Map(rows.map((row) => [`${row.item_id}:${row.revision}`, row.id]));
}

/** Stores a ledger's new and amended alerts, with their deliveries. */
export async function saveLedger(tx: Queryable, tenantId: string, changed: Map<LedgerEntry, Rule[]>): Promise<void> {
  if (changed.size === 0) return;
  const entries = [...changed.keys()];
  const ids = await insertAlerts(
    tx,
    tenantId,
    entries.filter(({ id }) => id === null),
  );
  const amended = entries.filter(({ id }) => id !== null).map(({ id, matches }) => ({ id, matches }));
  if (amended.length > 0) {
    await tx.query(
      "UPDATE alerts SET matches = given.matches FROM json_populate_recordset(NULL::alerts, $1) given WHERE alerts.id = given.id",
      [JSON.stringify(amended)],
    );
  }
  const deliveries = [...changed].flatMap(([{ id, profile }, rules]) => {
    const alertId = id ?? ids.get(`${profile.itemId}:${profile.revision}`);
    return alertId === undefined || rules.length === 0 ? [] : { alertId, tenantId, channelIds: channelsOf(rules) };
  });
  await queueAlertDeliveries(tx, deliveries);
}

/** Sends an alert that was held back, to the channels that its rules have now. False if it is not held. */
export async function releaseAlert(tx: Queryable, tenantId: string, alertId: number): Promise<boolean> {
  const [released] = await tx.query<{ matches: Match[] }>(
    `WITH released AS (
       UPDATE alerts SET held_reason = NULL, released_at = now()
       WHERE tenant_id = $1 AND id = $2 AND held_reason IS NOT NULL RETURNING id, matches
     ), queued AS (INSERT INTO alert_outbox SELECT id FROM released)
     SELECT matches FROM released`,
    [tenantId, alertId],
  );
  if (!released) return false;
  const rules = await listRules(tx, tenantId, { ids: released.matches.map(({ rule_id }) => rule_id) });
  await queueAlertDeliveries(tx, [{ alertId, tenantId, channelIds: rules.length > 0 ? channelsOf(rules) : null }]);
  return true;
}

export async function hasUnpublishedAlerts(db: Queryable): Promise<boolean> {
  return (await db.query("SELECT FROM alert_outbox LIMIT 1")).length > 0;
}

/** Takes alerts out of the outbox. Commit only once they are published. */
export async function takeUnpublishedAlerts(tx: Queryable, limit: number): Promise<Alert[]> {
  const rows = await tx.query<EntryRow & Omit<Alert, "item" | "created_at"> & { created_at: Date }>(
    `WITH taken AS (
       DELETE FROM alert_outbox
       WHERE alert_id = ANY(ARRAY(SELECT alert_id FROM alert_outbox ORDER BY alert_id LIMIT $1 FOR UPDATE SKIP LOCKED))
       RETURNING alert_id
     )
     SELECT a.id, a.tenant_id AS tenant, a.item_id, a.revision, a.created_at, a.matches, ${ENTRY_COLUMNS}
     FROM taken, LATERAL (SELECT * FROM alerts WHERE id = taken.alert_id OFFSET 0) a,
       LATERAL (SELECT * FROM item_heads WHERE id = a.item_id OFFSET 0) h,
       LATERAL (SELECT * FROM revisions WHERE item_id = a.item_id AND revision = a.revision OFFSET 0) r
     ORDER BY a.id`,
    [limit],
  );
  return rows.map((row) => {
    const { id, tenant, item_id, revision, created_at, matches } = row;
    return { id, tenant, item_id, revision, created_at: created_at.getTime(), matches, item: entryOf(row).item };
  });
}
