import type { Queryable } from "../database.ts";

/** For the key of each address that a feed has moved from: its source, which may be removed, and where that is now. */
export async function readAliases(db: Queryable, tenantId: string): Promise<Map<string, { id: number; url: string }>> {
  const rows = await db.query<{ key: string; id: number; url: string }>(
    `SELECT a.url_key AS key, s.id, s.url FROM source_aliases a JOIN sources s ON s.id = a.source_id
     WHERE a.tenant_id = $1 AND s.url_key IS NOT NULL`,
    [tenantId],
  );
  return new Map(rows.map((row) => [row.key, row]));
}
