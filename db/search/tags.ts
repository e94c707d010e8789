import { tagsNamedIn } from "../../services/domain/query/facts.ts";
import type { Query } from "../../services/domain/query/query.ts";
import { onlyRow, type Queryable } from "../database.ts";

export type SourceTags = Map<number, string[]>;

/** Each of the tenant's sources, with its tags, in order of id. */
export async function sourceTags(db: Queryable, tenantId: string): Promise<SourceTags> {
  const rows = await db.query<{ pairs: [number, string[]][] }>(
    `SELECT coalesce(json_agg(json_build_array(id, tags) ORDER BY id), '[]') AS pairs FROM sources
     WHERE tenant_id = $1 AND state IN ('active', 'paused')`,
    [tenantId],
  );
  return new Map(onlyRow(rows).pairs);
}

/** Null for a query that names no tag. */
export const sourceTagsFor = async (db: Queryable, tenantId: string, query: Query): Promise<SourceTags | null> =>
  tagsNamedIn(query).length > 0 ? sourceTags(db, tenantId) : null;
