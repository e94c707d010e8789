import { tagsNamedIn } from "../../services/domain/query/facts.ts";
import type { Query } from "../../services/domain/query/query.ts";
import type { Queryable } from "../database.ts";

export type SourceTags = Map<number, string[]>;

/** Each of the tenant's sources, with its tags. */
export async function sourceTags(db: Queryable, tenantId: string): Promise<SourceTags> {
  const rows = await db.query<{ id: number; tags: string[] }>(
    "SELECT id, tags FROM sources WHERE tenant_id = $1 AND state IN ('active', 'paused')",
    [tenantId],
  );
  return new Map(rows.map(({ id, tags }) => [id, tags]));
}

/** Null for a query that names no tag. */
export const sourceTagsFor = async (db: Queryable, tenantId: string, query: Query): Promise<SourceTags | null> =>
  tagsNamedIn(query).length > 0 ? sourceTags(db, tenantId) : null;
