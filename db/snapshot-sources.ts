import { onlyRow, type Queryable } from "./database.ts";

/** Empty lists set no limit. A source is within the limits if it is named or has one of the tags. */
export interface SourceLimits {
  tenantId: string;
  sourceIds: number[];
  tags: string[];
}

/** Tests `sources s` against limits that are the statement's first three parameters. */
export const WITHIN_LIMITS = `s.tenant_id = $1 AND s.state IN ('active', 'paused')
  AND (cardinality($2::bigint[]) + cardinality($3::text[]) = 0 OR s.id = ANY($2)
       OR (cardinality($3) > 0 AND folded_tags(s.tags) && folded_tags($3)))`;

/** Everything about a source that its part of a snapshot depends on. */
export interface ServedSource {
  id: number;
  is_feed: boolean;
  /** It lists all of its items each time, and so does not just grow. */
  is_complete: boolean;
  last_seq: number;
  /** Set while a diff is stored in part: only revisions stamped up to this may be shown. */
  held_at_stamp: number | null;
  /** In milliseconds. */
  changed_at: number;
  live_items: number;
  fixture_id: string | null;
  feed_key: string | null;
  is_stale: boolean;
}

export function findServedSources(db: Queryable, { tenantId, sourceIds, tags }: SourceLimits): Promise<ServedSource[]> {
  // A first snapshot's items can be stored before its reading is. Until then no window may cut them.
  return db.query(
    `SELECT s.id, s.type = 'feed' AS is_feed, s.type = 'feed' AND coalesce(r.feed->'complete' = 'true', true) AS is_complete,
            coalesce(p.last_seq, 0) AS last_seq, coalesce(p.live_items, 0) AS live_items,
            CASE WHEN s.type = 'feed' AND p.newest_stamp > coalesce(p.served_stamp, 0)
                 THEN coalesce(p.served_stamp, 0) END AS held_at_stamp,
            (extract(epoch FROM coalesce(p.last_change_at, s.created_at)) * 1000)::bigint AS changed_at,
            r.feed->>'fixture_id' AS fixture_id, r.feed->>'feed_key' AS feed_key,
            coalesce(r.error IS NOT NULL OR r.cut_off OR (SELECT failures > 0 FROM source_polls WHERE source_id = s.id), false) AS is_stale
     FROM sources s LEFT JOIN source_progress p ON p.source_id = s.id LEFT JOIN source_readings r ON r.source_id = s.id
     WHERE ${WITHIN_LIMITS} ORDER BY s.id`,
    [tenantId, sourceIds, tags],
  );
}

/** When one of the tenant's sources last joined or left a tag, or was removed. */
export async function lastRegrouping(db: Queryable, tenantId: string): Promise<Date> {
  const rows = await db.query<{ time: Date }>(
    `SELECT greatest(created_at, (SELECT max(regrouped_at) FROM sources WHERE tenant_id = $1)) AS time
     FROM tenants WHERE id = $1`,
    [tenantId],
  );
  return onlyRow(rows).time;
}
