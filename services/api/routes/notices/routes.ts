import { z } from "zod";
import { listNotices } from "../../../../db/notices/list.ts";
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
