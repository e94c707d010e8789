// The one way in which an item leaves the database, whether it is erased, its source is, or it has expired.
import type { Erasure } from "../../schemas/records.ts";
import { originOfErasure } from "../../services/domain/erasure/origin.ts";
import { type Content, dateOfCopies, gistOf } from "../../services/domain/erasure/resemblance.ts";
import { handOverAlerts } from "../alerts/heirs.ts";
import { bigintArray, textArray } from "../columns.ts";
import { onlyRow, type Queryable, type Transaction } from "../database.ts";
import { commitInTurn } from "../items/numbering.ts";
import { eraseItemsFromIndex } from "../search/erasure.ts";
import { scheduleSweeps } from "./sweeps.ts";

/** The tables of what is learned, or waits to be, about an item. Each is emptied of it by item_id. */
export const ITEM_TABLES = ["articles", "page_queue", "waiting_changes", "item_stories", "story_waits"];

/** Deletes all that is stored of these items but their heads. */
async function deleteBelongings(tx: Queryable, ids: number[]): Promise<void> {
  for (const table of ITEM_TABLES) await tx.query(`DELETE FROM ${table} WHERE item_id = ANY($1)`, [bigintArray(ids)]);
  await tx.query(
    `WITH heads AS (SELECT source_id, external_id FROM item_heads WHERE id = ANY($1)),
       alerts AS (DELETE FROM alerts WHERE item_id = ANY($1)),
       letters AS (DELETE FROM dead_letters WHERE key IN (SELECT source_id || ':' || external_id FROM heads)),
       results AS (DELETE FROM replay_results WHERE (source_id, external_id) IN (TABLE heads)),
       plans AS (DELETE FROM replay_plans WHERE (source_id, external_id) IN (TABLE heads))
     DELETE FROM revisions WHERE item_id = ANY($1)`,
    [bigintArray(ids)],
  );
  await eraseItemsFromIndex(tx, ids);
}

/** For a rebuild, which has the marks and withdrawals from the log. */
export async function deleteItems(tx: Queryable, ids: number[]): Promise<void> {
  await deleteBelongings(tx, ids);
  await tx.query("DELETE FROM item_heads WHERE id = ANY($1)", [bigintArray(ids)]);
}

/** `isToldByContent` unless the user has said what tells the source's entries apart. */
type Listed = Content & { id: number; isToldByContent: boolean };

/** Those of the items that a feed may still list. */
const findListed = (tx: Queryable, ids: number[]) =>
  tx.query<Listed>(
    `SELECT h.id, s.identity IS NULL AS "isToldByContent", json_build_object('enclosures', coalesce(r.enclosures, '[]')) AS details,
            json_build_object('title', r.title, 'summary', r.summary, 'url', r.url, 'published_at', r.published_at) AS item
     FROM item_heads h JOIN sources s ON s.id = h.source_id,
       LATERAL (SELECT * FROM revisions WHERE item_id = h.id AND revision = h.revision OFFSET 0) r
     WHERE h.id = ANY($1) AND NOT h.withdrawn AND s.type = 'feed'`,
    [bigintArray(ids)],
  );

/**
 * Puts a mark in place of each head that `which` selects, and numbers a withdrawal for it. The withdrawal keeps the
 * head's stamp, since it is no part of any poll. The transaction must have locked the sources, and should commit at once.
 */
export async function withdrawForGood(
  tx: Transaction,
  which: { column: "id" | "source_id"; values: number[] },
  reason: Erasure["reason"],
  listed: Listed[] = [],
): Promise<number> {
  const rows = await tx.query<{ count: number; before: number | null }>(
    `WITH taken AS (DELETE FROM item_heads WHERE ${which.column} = ANY($1) RETURNING *),
       heads AS (SELECT *, row_number() OVER (ORDER BY id) AS place FROM taken WHERE revision > 0),
       total AS (SELECT count(*) FROM heads),
       counter AS (
         SELECT first_seq - 1 AS before, reserved_at AS now
         FROM (SELECT count FROM total WHERE count > 0 OFFSET 0) wanted, reserve_changes(count, '{}')
       ), marks AS (
         INSERT INTO erased_items (id, source_id, seq, fetched_at, reason, tenant_id, id_hash, external_id, barred_until,
                                   gist, copies_dated)
         SELECT id, source_id, before + place, fetched_at, $2, tenant_id, id_hash(external_id), external_id,
                CASE WHEN $2 = 'expired' AND gist IS NOT NULL THEN greatest(now, published_at) END,
                decode(gist, 'hex'), copies_dated::timestamptz
         FROM heads LEFT JOIN unnest($4::bigint[], $5::text[], $6::text[]) AS listed (id, gist, copies_dated) USING (id), counter
       ), withdrawals AS (
         INSERT INTO revisions (seq, item_id, stamp, replay, committed_at, revision, change, origin)
         SELECT before + place, id, stamp, replay, now, revision + 1, 'withdrawn', $3 FROM heads, counter
       ), progress AS (
         UPDATE source_progress p SET live_items = live_items - live, last_seq = last, last_change_at = now
         FROM (SELECT source_id, count(*) FILTER (WHERE NOT withdrawn) AS live, max(before + place) AS last, max(now) AS now
               FROM heads, counter GROUP BY source_id) gone
         WHERE p.source_id = gone.source_id
       )
       SELECT count, (SELECT before FROM counter) FROM total`,
    [
      bigintArray(which.values),
      reason,
      originOfErasure(reason),
      bigintArray(listed.map(({ id }) => id)),
      textArray(listed.map(gistOf)),
      textArray(listed.map((one) => (one.isToldByContent ? dateOfCopies(one) : null))),
    ],
  );
  const { count, before } = onlyRow(rows);
  if (before !== null) commitInTurn(tx, before + 1, count);
  return count;
}

/** Waits for every transaction that is storing items or alerts of these items' sources, and holds off the next. */
export async function lockSourcesOf(tx: Queryable, ids: number[]): Promise<void> {
  await tx.query(
    "SELECT FROM sources WHERE id IN (SELECT source_id FROM item_heads WHERE id = ANY($1)) ORDER BY id FOR UPDATE",
    [bigintArray(ids)],
  );
}

/** The transaction must have called `lockSourcesOf`. */
export async function removeItems(tx: Transaction, ids: number[], reason: Erasure["reason"]): Promise<number> {
  const listed = await findListed(tx, ids);
  await deleteBelongings(tx, ids);
  return withdrawForGood(tx, { column: "id", values: ids }, reason, listed);
}

/** Erases an item, live or withdrawn, and gives its source's id; undefined if the tenant has no such item. */
export async function eraseItem(tx: Transaction, tenantId: string, id: number): Promise<number | undefined> {
  const find = async () => {
    const sql = "SELECT source_id FROM item_heads WHERE id = $2 AND tenant_id = $1 AND revision > 0";
    return (await tx.query<{ source_id: number }>(sql, [tenantId, id]))[0]?.source_id;
  };
  if ((await find()) === undefined) return undefined;
  await handOverAlerts(tx, tenantId, "item_id", id);
  await lockSourcesOf(tx, [id]);
  // Another erasure may have held the lock.
  const sourceId = await find();
  if (sourceId === undefined) return undefined;
  await scheduleSweeps(tx, sourceId);
  await removeItems(tx, [id], "erased");
  return sourceId;
}
