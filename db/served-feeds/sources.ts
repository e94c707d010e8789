import { bigintArray } from "../columns.ts";
import { onlyRow, type Queryable } from "../database.ts";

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

/** A row of the view `served_sources`. */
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
  /** Moves whenever one of its articles is stored. */
  articles_stamp: number | null;
  live_items: number;
  fixture_id: string | null;
  feed_key: string | null;
  is_stale: boolean;
}

export const COLUMNS =
  "id, is_feed, is_complete, last_seq, live_items, held_at_stamp, changed_at, articles_stamp, fixture_id, feed_key, is_stale";

export async function findServedSource(db: Queryable, tenantId: string, id: number): Promise<ServedSource | undefined> {
  return (await db.query<ServedSource>(`SELECT ${COLUMNS} FROM served_source($1, $2)`, [tenantId, id]))[0];
}

export function findSourcesOfTag(db: Queryable, tenantId: string, tag: string): Promise<ServedSource[]> {
  return db.query(`SELECT ${COLUMNS} FROM served_tag($1, $2) ORDER BY id`, [tenantId, tag]);
}

export function findServedSources(db: Queryable, { tenantId, sourceIds, tags }: SourceLimits): Promise<ServedSource[]> {
  const parameters = [tenantId, sourceIds, tags];
  return db.query(`SELECT ${COLUMNS} FROM served_sources s WHERE ${WITHIN_LIMITS} ORDER BY id`, parameters);
}

/** The tenant's sources, or those `among` them, that have a change numbered above `seq`. */
export async function sourcesChangedAfter(db: Queryable, tenantId: string, seq: number, among: number[] | null) {
  const rows = await db.query<{ id: number }>(
    `SELECT s.id FROM source_progress p JOIN sources s ON s.id = p.source_id
     WHERE ${WITHIN_LIMITS} AND p.last_seq > $4`,
    [tenantId, bigintArray(among ?? []), [], seq],
  );
  return rows.map(({ id }) => id);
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
