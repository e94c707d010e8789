import { HEALTHS } from "../services/domain/source/health.ts";
import { onlyRow, type Queryable } from "./database.ts";
import { HEALTH, READING_ERROR } from "./source-details.ts";

export const SOURCES = `sources s
  LEFT JOIN source_polls p ON p.source_id = s.id
  LEFT JOIN source_readings r ON r.source_id = s.id`;

export const SOURCE_CONDITIONS = [...HEALTHS, "paused", "external"] as const;
export type SourceCondition = (typeof SOURCE_CONDITIONS)[number];
export type SourceCounts = Record<SourceCondition | "total", number>;

/** Over SOURCES. A paused or external source has no health. */
export const CONDITION = `CASE WHEN s.state = 'paused' THEN 'paused' ELSE coalesce(${HEALTH}, 'external') END`;

/** Counts the sources in each condition and finds the first few of each, in one pass. A null tenant stands for all. */
export async function surveySources(db: Queryable, tenantId: string | null, few: number) {
  const rows = await db.query<{ condition: SourceCondition; count: number; ids: number[] }>(
    `SELECT ${CONDITION} AS condition, count(*), to_json((array_agg(s.id ORDER BY s.id))[1:$2]) AS ids
     FROM ${SOURCES} WHERE s.state IN ('active', 'paused') AND ($1::text IS NULL OR s.tenant_id = $1) GROUP BY 1`,
    [tenantId, few],
  );
  const counts = Object.fromEntries(["total", ...SOURCE_CONDITIONS].map((name) => [name, 0])) as SourceCounts;
  const firstIds: Partial<Record<SourceCondition, number[]>> = {};
  for (const { condition, count, ids } of rows) {
    counts[condition] = count;
    counts.total += count;
    firstIds[condition] = ids;
  }
  return { counts, firstIds };
}

export type SourceSurvey = Awaited<ReturnType<typeof surveySources>>;

export const countSources = async (db: Queryable, tenantId: string | null) =>
  (await surveySources(db, tenantId, 0)).counts;

export async function countTotals(db: Queryable, tenantId: string) {
  return onlyRow(
    await db.query<Record<"items" | "rules" | "channels" | "pending_deliveries" | "dead_letters", number>>(
      `SELECT (SELECT coalesce(sum(live_items), 0)::bigint FROM source_progress g JOIN sources s ON s.id = g.source_id
               WHERE s.tenant_id = $1 AND s.state IN ('active', 'paused')) AS items,
              (SELECT count(*) FROM rules WHERE tenant_id = $1 AND is_active) AS rules,
              (SELECT count(*) FROM channels WHERE tenant_id = $1) AS channels,
              (SELECT count(*) FROM deliveries WHERE due_at IS NOT NULL
                 AND channel_id = ANY (ARRAY(SELECT id FROM channels WHERE tenant_id = $1))) AS pending_deliveries,
              (SELECT count(*) FROM dead_letters WHERE tenant_id = $1) AS dead_letters`,
      [tenantId],
    ),
  );
}

export interface Example {
  id: number;
  name: string;
  detail: string | null;
}

export function describeSources(db: Queryable, ids: number[]): Promise<Example[]> {
  return db.query<Example>(
    `SELECT s.id, coalesce(s.title, s.feed_title, s.url) AS name, coalesce(p.retired, p.error, ${READING_ERROR}) AS detail
     FROM ${SOURCES} WHERE s.id = ANY ($1) ORDER BY s.id`,
    [ids],
  );
}

export function channelsInTrouble(db: Queryable, tenantId: string) {
  return db.query<Example & { disabled: boolean }>(
    `SELECT id, name, last_error AS detail, status = 'disabled' AS disabled FROM channels
     WHERE tenant_id = $1 AND (status = 'disabled' OR status = 'active' AND failures > 0) ORDER BY id`,
    [tenantId],
  );
}

/** Buckets are aligned to UTC, oldest first, and the last is the one under way. */
export function activity(db: Queryable, tenantId: string, stepSeconds: number, buckets: number) {
  return db.query<{ at: Date; items: number; alerts: number }>(
    `SELECT at,
            (SELECT greatest(sum(items), 0)::bigint FROM item_arrivals
             WHERE tenant_id = $1 AND minute >= at AND minute < at + step) AS items,
            (SELECT count(*) FROM alerts
             WHERE tenant_id = $1 AND held_reason IS NULL AND created_at >= at AND created_at < at + step) AS alerts
     FROM make_interval(secs => $2) AS step, generate_series($3::integer - 1, 0, -1) AS back,
          date_bin(step, now() - back * step, 'epoch') AS at
     ORDER BY at`,
    [tenantId, stepSeconds, buckets],
  );
}
