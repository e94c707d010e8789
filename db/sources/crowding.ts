import { type Crowding, OVERLOAD } from "../../services/domain/sources/crowding.ts";
import { STARTING_INTERVAL_SECONDS } from "../../services/domain/sources/schedule.ts";
import type { Queryable } from "../database.ts";
import { IS_POLLED } from "./health.ts";

/** A source's interval, or its wait if cache hints or failures have made that longer. */
const SECONDS_BETWEEN_POLLS = `greatest(
  coalesce(s.interval_seconds, least(coalesce(p.adapted_seconds, ${STARTING_INTERVAL_SECONDS}), p.window_interval)),
  date_part('epoch', p.planned_at - p.checked_at))`;

/** Compares what each site's sources want with its rate, in requests a second, and keeps the sites that fall short. Counts the sources. */
export async function surveyCrowding(db: Queryable, usualRate: number, rates: ReadonlyMap<string, number>) {
  const [total] = await db.query<{ sources: number | null }>(
    `WITH wanted AS (
       SELECT p.site, count(*) AS sources, sum(1 / ${SECONDS_BETWEEN_POLLS}) AS per_second
       FROM source_polls p JOIN sources s ON s.id = p.source_id
       WHERE ${IS_POLLED} GROUP BY p.site
     ), loads AS (
       SELECT site, coalesce(rate, $1) AS per_second, per_second / coalesce(rate, $1) AS overload
       FROM wanted LEFT JOIN unnest($2::text[], $3::float8[]) AS r (site, rate) USING (site)
     ), crowded AS (
       SELECT * FROM loads
       WHERE overload > ${OVERLOAD.begins} OR overload > ${OVERLOAD.ends} AND site IN (SELECT site FROM crowded_sites)
     ), eased AS (DELETE FROM crowded_sites WHERE site NOT IN (SELECT site FROM crowded)
     ), kept AS (
       INSERT INTO crowded_sites (site, per_second, overload) SELECT * FROM crowded ORDER BY site
       ON CONFLICT (site) DO UPDATE SET per_second = excluded.per_second, overload = excluded.overload)
     SELECT sum(sources)::bigint AS sources FROM wanted`,
    [usualRate, [...rates.keys()], [...rates.values()]],
  );
  return total?.sources ?? 0;
}

export interface TenantCrowding extends Crowding {
  tenant_id: string;
  since: Date;
  /** The first of the tenant's sources there. */
  source_id: number;
}

/** The crowded sites on which each tenant, or the one given, has active sources. */
export function listCrowding(db: Queryable, tenantId: string | null): Promise<TenantCrowding[]> {
  return db.query<TenantCrowding>(
    `SELECT c.*, s.tenant_id, min(s.id) AS source_id
     FROM crowded_sites c JOIN source_polls p USING (site) JOIN sources s ON s.id = p.source_id
     WHERE EXISTS (SELECT FROM crowded_sites) AND s.state = 'active' AND ($1::text IS NULL OR s.tenant_id = $1)
     GROUP BY c.site, s.tenant_id ORDER BY c.overload DESC, c.site`,
    [tenantId],
  );
}
