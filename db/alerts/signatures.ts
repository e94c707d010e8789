// How a copy finds the alert that its text has raised.
import type { RaisedText } from "../../services/domain/alerts/repeats.ts";
import { groupBy } from "../../services/domain/keyed-lists.ts";
import { LATEST_OF_KEY, shortlist } from "../../services/domain/stories/copies/signature-index.ts";
import { WINDOW_MS } from "../../services/domain/stories/window.ts";
import { bigintArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { wordingsOf } from "../stories/wordings.ts";

/** Whether the alert `a` still holds back its copies and its story. */
export const IS_RECENT = `coalesce(a.released_at, a.created_at) > now() - interval '${WINDOW_MS} ms'`;

export async function saveSignatures(
  tx: Queryable,
  tenantId: string,
  alerts: { id: number; signature: number[] }[],
): Promise<void> {
  await tx.query("SELECT sign_alerts($1, ARRAY(SELECT a FROM json_populate_recordset(NULL::judged_alert, $2) a))", [
    tenantId,
    JSON.stringify(alerts.map(({ id, signature }) => ({ id, signature }))),
  ]);
}

async function raisedTexts(db: Queryable, tenantId: string, ids: number[]): Promise<Map<number, RaisedText>> {
  const alerts = await db.query<Pick<RaisedText, "itemId" | "stamp" | "matches"> & { id: number; revision: number }>(
    `SELECT a.id, a.item_id AS "itemId", a.revision, a.matches,
            (SELECT stamp FROM revisions WHERE item_id = a.item_id AND revision = a.revision)
     FROM unnest($2::bigint[]) wanted, LATERAL (SELECT * FROM alerts WHERE id = wanted OFFSET 0) a
     WHERE a.tenant_id = $1 AND ${IS_RECENT}`,
    [tenantId, bigintArray(ids)],
  );
  const wordings = await wordingsOf(db, alerts);
  return new Map(
    alerts.flatMap((alert, index) => {
      const wording = wordings[index];
      return wording ? [[alert.id, { ...wording, ...alert }]] : [];
    }),
  );
}

/** For each signature, in order, the recent alerts whose texts are worth comparing, oldest first. */
export async function alertsSignedLike(
  db: Queryable,
  tenantId: string,
  signatures: number[][],
): Promise<RaisedText[][]> {
  const keys = [...new Set(signatures.flat())];
  if (keys.length === 0) return [];
  const rows = await db.query<{ key: number; alert_id: number }>(
    `SELECT k.key, s.alert_id FROM (SELECT key, signature_key($1, key) AS filed FROM unnest($2::bigint[]) key) k,
       LATERAL (SELECT alert_id FROM alert_signatures WHERE key = k.filed ORDER BY alert_id DESC LIMIT $3) s`,
    [tenantId, bigintArray(keys), LATEST_OF_KEY],
  );
  const byKey = groupBy(rows, ({ key }) => key);
  const lists = signatures.map((own) =>
    shortlist(own.flatMap((key) => byKey.get(key) ?? []).map((row) => row.alert_id)),
  );
  const ids = [...new Set(lists.flat())];
  const texts = ids.length > 0 ? await raisedTexts(db, tenantId, ids) : undefined;
  return lists.map((list) => list.flatMap((id) => texts?.get(id) ?? []));
}

/** Deletes up to `limit` keys of alerts that no longer hold back their copies, and says how many. */
export async function forgetOldSignatures(db: Queryable, limit: number): Promise<number> {
  const rows = await db.query(
    `DELETE FROM alert_signatures WHERE ctid = ANY(ARRAY(
       SELECT s.ctid FROM (SELECT ctid, alert_id FROM alert_signatures ORDER BY alert_id LIMIT $1) s
       WHERE NOT EXISTS (SELECT FROM alerts a WHERE id = s.alert_id AND ${IS_RECENT} OFFSET 0)))
     RETURNING 1`,
    [limit],
  );
  return rows.length;
}
