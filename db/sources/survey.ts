import { HEALTHS } from "../../services/domain/sources/health.ts";
import type { Queryable } from "../database.ts";
import { isSought } from "./details.ts";
import { conditionOf, HEALTH } from "./health.ts";

export const SOURCES = `sources s
  LEFT JOIN source_polls p ON p.source_id = s.id
  LEFT JOIN source_readings r ON r.source_id = s.id`;

export const SOURCE_CONDITIONS = [...HEALTHS, "paused", "external"] as const;

export type SourceCondition = (typeof SOURCE_CONDITIONS)[number];

export type SourceCounts = Record<SourceCondition | "total", number>;

/** Over SOURCES. */
export const CONDITION = conditionOf("s.state", HEALTH);

export interface Sought {
  tag?: string;
  q?: string;
}

/** Counts the sources in each condition and finds the first few of each, in one pass. A null tenant stands for all. */
export async function surveySources(db: Queryable, tenantId: string | null, few: number, { tag, q }: Sought = {}) {
  const rows = await db.query<{ condition: SourceCondition; count: number; ids: number[] }>(
    `SELECT ${CONDITION} AS condition, count(*), to_json((array_agg(s.id ORDER BY s.id))[1:$2]) AS ids
     FROM ${SOURCES} WHERE s.state IN ('active', 'paused') AND ($1::text IS NULL OR s.tenant_id = $1)
       AND ${isSought("$3", "$4")} GROUP BY 1`,
    [tenantId, few, tag, q],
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

export const countSources = async (db: Queryable, tenantId: string | null, sought?: Sought) =>
  (await surveySources(db, tenantId, 0, sought)).counts;
