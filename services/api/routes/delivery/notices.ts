import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { newestFirst, pageOf, pageQuery } from "../../paging.ts";
import type { Routes } from "../../routes.ts";
import { idFilter } from "../../shapes.ts";

const notice = z
  .object({
    id: z.int(),
    kind: z.string(),
    source_id: z.int().nullable(),
    source_title: z.string().nullable(),
    message: z.string(),
    created_at: z.date(),
  })
  .meta({ id: "Notice" });
export type Notice = z.infer<typeof notice>;

function listNotices(db: Queryable, tenantId: string, sourceId: number | undefined, beforeId: number, limit: number) {
  return db.query<Notice>(
    `SELECT n.id, n.kind, n.source_id, coalesce(s.title, s.feed_title) AS source_title, n.message, n.created_at
     FROM notices n LEFT JOIN sources s ON s.id = n.source_id
     WHERE n.tenant_id = $1 AND ($2::bigint IS NULL OR n.source_id = $2) AND n.id < $3
     ORDER BY n.id DESC LIMIT $4`,
    [tenantId, sourceId, beforeId, limit],
  );
}

export const noticeRoutes: Routes = (app, { db }) => {
  app.get(
    "/api/v1/notices",
    {
      schema: {
        tags: ["Deliveries"],
        summary: "List notices, newest first",
        querystring: pageQuery.extend({ source_id: idFilter }),
        response: { 200: pageOf(notice) },
      },
    },
    ({ caller, query }) =>
      newestFirst(query, (beforeId, limit) => listNotices(db, caller.tenantId, query.source_id, beforeId, limit)),
  );
};
