import type { Queryable } from "../database.ts";

export interface Notice {
  id: number;
  kind: string;
  source_id: number | null;
  source_title: string | null;
  message: string;
  created_at: Date;
}

export function listNotices(
  db: Queryable,
  tenantId: string,
  sourceId: number | undefined,
  beforeId: number,
  limit: number,
) {
  return db.query<Notice>(
    `SELECT n.id, n.kind, n.source_id, coalesce(s.title, s.feed_title) AS source_title, n.message, n.created_at
     FROM notices n LEFT JOIN sources s ON s.id = n.source_id
     WHERE n.tenant_id = $1 AND ($2::bigint IS NULL OR n.source_id = $2) AND n.id < $3
     ORDER BY n.id DESC LIMIT $4`,
    [tenantId, sourceId, beforeId, limit],
  );
}
