// All of a tenant's sources, for a tenant that has too many to list at each request.
import { atOneMoment, type Database, onlyRow, type Queryable } from "../database.ts";
import type { ServedExtent } from "./items.ts";
import { COLUMNS, type ServedSource } from "./sources.ts";

/** Up to this many, listing them is as quick, and does not depend on how busy other tenants are. */
const LISTED_SOURCES = 1000;

/** Sources that are empty, or only grow and have no diff stored in part, taken together. */
export type OtherSources = Omit<ServedSource, "id" | "is_feed" | "live_items" | "fixture_id" | "feed_key">;

const SERVED = "s.tenant_id = $1 AND s.state IN ('active', 'paused')";
// Row by row, since the planner would sooner hash every source.
const servedIn = (table: string) =>
  `${table} t CROSS JOIN LATERAL (SELECT FROM sources s WHERE s.id = t.source_id AND ${SERVED} OFFSET 0) s`;

const SINGLED_OUT = `
  SELECT ${COLUMNS} FROM served_sources WHERE tenant_id = $1 AND id = ANY (ARRAY(
    SELECT source_id FROM complete_feeds JOIN source_progress USING (source_id)
    UNION ALL SELECT source_id FROM source_progress WHERE newest_stamp > coalesce(served_stamp, 0)))
    AND (is_complete OR held_at_stamp IS NOT NULL) ORDER BY id`;

// Changes commit in the order of their numbers, but articles not in that of their stamps, so those are added up.
const SUMMARY = `
  SELECT NOT EXISTS (SELECT FROM sources s WHERE ${SERVED}
                       AND NOT EXISTS (SELECT FROM complete_feeds WHERE source_id = s.id OFFSET 0)) AS is_complete,
         NULL AS held_at_stamp, coalesce(newest.last_seq, 0) AS last_seq,
         greatest((extract(epoch FROM greatest(newest.last_change_at,
                    (SELECT max(created_at) FROM sources s WHERE ${SERVED}))) * 1000)::bigint,
                  articles.latest / 1000) AS changed_at,
         (articles.total % 1e15)::bigint AS articles_stamp,
         EXISTS (SELECT FROM ${servedIn("source_polls")} WHERE t.tenant_id = $1 AND failures > 0)
           OR EXISTS (SELECT FROM ${servedIn("source_readings")} WHERE error IS NOT NULL OR cut_off) AS is_stale
  FROM (SELECT max(stamp) AS latest, sum(stamp) AS total FROM ${servedIn("article_stamps")}) articles
  LEFT JOIN (SELECT last_seq, last_change_at FROM ${servedIn("source_progress")}
             WHERE last_seq IS NOT NULL ORDER BY last_seq DESC LIMIT 1) newest ON true`;

export async function hasManySources(db: Queryable, tenantId: string): Promise<boolean> {
  const rows = await db.query(`SELECT FROM sources s WHERE ${SERVED} OFFSET ${LISTED_SOURCES} LIMIT 1`, [tenantId]);
  return rows.length > 0;
}

/** Those that are complete or held back, one by one, and the others as one. */
export function summarizeSources(db: Database, tenantId: string) {
  return atOneMoment(db, async (tx) => ({
    sources: await tx.query<ServedSource>(SINGLED_OUT, [tenantId]),
    others: onlyRow(await tx.query<OtherSources>(SUMMARY, [tenantId])),
  }));
}

type Summary = { sources: ServedSource[]; others: OtherSources };

/** Those of the sources that are among the others, each as it stood when they were summed up. */
export function asSummedUp(sourceIds: Iterable<number>, { sources, others }: Summary): ServedExtent[] {
  const ids = new Set(sourceIds);
  for (const { id } of sources) ids.delete(id);
  return Array.from(ids, (id) => ({ id, last_seq: others.last_seq, held_at_stamp: null }));
}

/** The other sources that hold any of these items. */
export async function othersHolding(db: Queryable, tenantId: string, summary: Summary, itemIds: number[]) {
  const rows = await db.query<{ ids: number[] }>(
    `SELECT to_json(ARRAY(SELECT id FROM sources s
       WHERE id = ANY (ARRAY(SELECT source_id FROM item_heads WHERE id = ANY ($2))) AND ${SERVED})) AS ids`,
    [tenantId, itemIds],
  );
  return asSummedUp(onlyRow(rows).ids, summary);
}
