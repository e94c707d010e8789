import type { Standing } from "../../services/domain/sources/outage.ts";
import { onlyRow, type Queryable } from "../database.ts";
import { IS_POLLED } from "./health.ts";

/** A few that answered last, of as many tenants as may be, and two at random, each on a site of its own. */
export async function callWitnesses(db: Queryable, exceptSites: string[]): Promise<number[]> {
  const rows = await db.query<{ source_id: number }>(
    `WITH sites AS (
       SELECT DISTINCT ON (p.site) p.source_id, s.tenant_id, p.answered_at FROM source_polls p JOIN sources s ON s.id = p.source_id
       WHERE p.answered_at IS NOT NULL AND ${IS_POLLED}
         AND (p.not_before > now()) IS NOT true AND p.site NOT IN (SELECT unnest($1::text[]))
       ORDER BY p.site, p.answered_at DESC
     ), chosen AS (
       (SELECT source_id FROM sites
        ORDER BY row_number() OVER (PARTITION BY tenant_id ORDER BY answered_at DESC), answered_at DESC LIMIT 4)
       UNION (SELECT source_id FROM sites ORDER BY random() LIMIT 2)
     ), called AS (
       UPDATE source_polls SET due_at = 'epoch' WHERE source_id IN (
         SELECT source_id FROM source_polls WHERE source_id IN (TABLE chosen) AND due_at IS NOT NULL AND claimed_until IS NULL
         ORDER BY source_id FOR UPDATE))
     TABLE chosen`,
    [exceptSites],
  );
  return rows.map((row) => row.source_id);
}

export async function refundFailures(db: Queryable, refunds: Standing[]): Promise<void> {
  await db.query(
    `WITH given AS (SELECT * FROM json_to_recordset($1) AS g (source_id bigint, failures int, backoffs int, error text)),
     locked AS MATERIALIZED (
       SELECT g.* FROM source_polls p JOIN given g USING (source_id) WHERE p.failures > g.failures
       ORDER BY source_id FOR UPDATE OF p)
     UPDATE source_polls p SET failures = g.failures, backoffs = g.backoffs, error = g.error
     FROM locked g WHERE p.source_id = g.source_id`,
    [JSON.stringify(refunds)],
  );
}

/** Makes each source due whose last poll failed within that time, as soon as any Retry-After allows. */
export async function retryFailedPolls(db: Queryable, withinSeconds: number): Promise<void> {
  await db.query(
    `UPDATE source_polls SET due_at = least(due_at, greatest(now(), not_before)) WHERE source_id IN (
       SELECT source_id FROM source_polls
       WHERE checked_at > now() - make_interval(secs => $1) AND answered_at IS DISTINCT FROM checked_at AND due_at > now()
       ORDER BY source_id FOR UPDATE)`,
    [withinSeconds],
  );
}

/**
 * Gives the time at which the outage began. Other fetchers find the same one, and a network that comes and goes is in
 * one outage until it has stayed for ten minutes.
 */
export async function recordOutage(tx: Queryable, forSeconds: number, isOver: boolean): Promise<Date> {
  const rows = await tx.query<{ began_at: Date }>(
    `INSERT INTO network_outage AS o (began_at, is_over) VALUES (now() - make_interval(secs => $1), $2)
     ON CONFLICT (only_row) DO UPDATE SET seen_at = now(), is_over = $2,
       began_at = CASE WHEN o.seen_at > excluded.began_at - interval '10 minutes' THEN o.began_at ELSE excluded.began_at END
     RETURNING began_at`,
    [forSeconds, isOver],
  );
  return onlyRow(rows).began_at;
}

/** How long the outage has lasted that no fetcher has seen end, if one has seen it within `seenWithinSeconds`. */
export async function outageSeconds(db: Queryable, seenWithinSeconds: number | null): Promise<number | null> {
  const [row] = await db.query<{ seconds: number }>(
    `SELECT date_part('epoch', now() - began_at) AS seconds FROM network_outage
     WHERE NOT is_over AND (seen_at < now() - make_interval(secs => $1)) IS NOT true`,
    [seenWithinSeconds],
  );
  return row?.seconds ?? null;
}

export const isNetworkDown = async (db: Queryable) => (await outageSeconds(db, 120)) !== null;

export async function tenantsThatPoll(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    "SELECT id FROM tenants t WHERE EXISTS (SELECT FROM sources WHERE tenant_id = t.id AND type = 'feed' AND state = 'active')",
  );
  return rows.map(({ id }) => id);
}
