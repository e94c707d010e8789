// Writing back the alerts that were raised after a backup, so that their articles are not announced a second time.

import type { Entry } from "../../schemas/item.ts";
import type { Alert } from "../../schemas/records.ts";
import { profileOfEntry } from "../../services/domain/alerts/item-profile.ts";
import { kinshipOf } from "../../services/domain/alerts/kinship.ts";
import { groupBy } from "../../services/domain/keyed-lists.ts";
import { Document } from "../../services/domain/query/document.ts";
import { withSentenceFrom } from "../../services/domain/rules/stored-match.ts";
import { WINDOW_MS } from "../../services/domain/stories/window.ts";
import { contentUpTo } from "../alerts/evidence.ts";
import { linkKeysOf } from "../alerts/link-keys.ts";
import { saveSignatures } from "../alerts/signatures.ts";
import { findArticles } from "../articles/read.ts";
import { onlyRow, type Queryable } from "../database.ts";

const OUTCOME_UNKNOWN = "A rebuild restored this alert, and cannot tell whether it had been sent";

/** So that the copies of recent alerts are still held. */
async function restoreSignatures(tx: Queryable, alerts: Alert[], contents: (Entry | null)[]): Promise<void> {
  const recent = alerts.flatMap((alert, index) => {
    const entry = contents[index];
    return entry && Date.now() - alert.created_at < WINDOW_MS ? { ...alert, entry } : [];
  });
  const articles = await findArticles(
    tx,
    recent.map(({ item_id }) => item_id),
  );
  for (const [tenant, own] of groupBy(recent, ({ tenant }) => tenant)) {
    const signed = own.map(({ id, item_id, entry }) => ({ id, ...kinshipOf(entry, articles.get(item_id)) }));
    await saveSignatures(tx, tenant, signed);
  }
}

/** Returns how many the database lacked, or still held back. Alerts of erased items are left out. */
export async function restoreAlerts(tx: Queryable, records: Alert[]): Promise<number> {
  // An alert is published again when a rule joins it.
  const alerts = [...new Map(records.map((alert) => [alert.id, alert])).values()];
  const contents = await contentUpTo(
    tx,
    alerts.map(({ item_id: itemId, revision }) => ({ itemId, revision })),
  );
  const rows = alerts.map(({ id, tenant, item_id, revision, created_at, item, ...alert }, index) => {
    const entry = contents[index] ?? { item, details: null };
    const document = new Document(entry);
    const matches = alert.matches.map((match) => withSentenceFrom(document, match));
    const [link_key] = linkKeysOf(tenant, profileOfEntry(entry, { itemId: item_id, revision, stamp: 0 }));
    const { source_id } = item;
    return { id, tenant_id: tenant, item_id, revision, source_id, matches, link_key, created_at: new Date(created_at) };
  });
  const columns = "id, tenant_id, item_id, revision, source_id, matches, link_key, created_at";
  const restored = await tx.query<{ count: number }>(
    `WITH given AS (
       SELECT * FROM json_populate_recordset(NULL::alerts, $1) a
       WHERE (SELECT true FROM revisions WHERE item_id = a.item_id AND revision = a.revision)
         AND (SELECT source_id FROM item_heads WHERE id = a.item_id) = a.source_id
     ), added AS (
       INSERT INTO alerts (is_edit, ${columns}) OVERRIDING SYSTEM VALUE SELECT revision > 1, ${columns} FROM given
       ON CONFLICT DO NOTHING RETURNING id, tenant_id, matches, created_at
     ), released AS (
       UPDATE alerts SET held_reason = NULL, released_at = now(), withheld = CASE WHEN withheld IS NOT NULL THEN '[]'::jsonb END
       WHERE id = ANY(ARRAY(SELECT id FROM given)) AND held_reason IS NOT NULL RETURNING id, tenant_id, matches, created_at
     ), joined AS (
       UPDATE alerts a SET matches = given.matches FROM given
       WHERE a.id = given.id AND a.held_reason IS NULL AND jsonb_array_length(given.matches) > jsonb_array_length(a.matches)
     ), restored AS (TABLE added UNION ALL TABLE released), settled AS (
       -- With these rows, a rule that later joins an alert cannot send it to the same channel again.
       INSERT INTO deliveries (alert_id, tenant_id, channel_id, created_at, status, last_error, rule_ids)
       SELECT a.id, a.tenant_id, c.id, a.created_at, 'failed', $2, rule_ids
       FROM restored a JOIN channels c USING (tenant_id), LATERAL (SELECT ARRAY(SELECT * FROM routed_rules(a.matches, c.id)) AS rule_ids) routed
       WHERE rule_ids <> '{}'
       ON CONFLICT DO NOTHING
     )
     SELECT count(*) FROM restored`,
    [JSON.stringify(rows), OUTCOME_UNKNOWN],
  );
  await restoreSignatures(tx, alerts, contents);
  return onlyRow(restored).count;
}
