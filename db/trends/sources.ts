// What a count needs to know that the search index cannot tell it.
import type { Queryable } from "../database.ts";

export async function goneSources(db: Queryable, tenantId: string): Promise<Set<number>> {
  const sql = "SELECT id FROM sources WHERE tenant_id = $1 AND state NOT IN ('active', 'paused')";
  return new Set((await db.query<{ id: number }>(sql, [tenantId])).map(({ id }) => id));
}

export async function sourceTitles(db: Queryable, ids: number[]): Promise<Map<number, string | null>> {
  const sql = "SELECT id, coalesce(title, feed_title) AS title FROM sources WHERE id = ANY($1)";
  const rows = await db.query<{ id: number; title: string | null }>(sql, [ids]);
  return new Map(rows.map(({ id, title }) => [id, title]));
}
