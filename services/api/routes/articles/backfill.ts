import { z } from "zod";
import { queueOldPages } from "../../../../db/articles/enqueue.ts";
import { findPageSettings } from "../../../../db/articles/settings.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams } from "../../shapes.ts";

const request = z.strictObject({
  limit: z.int().min(1).max(50_000).default(1000).describe("The most items to take, newest first."),
  since: z.iso.datetime({ offset: true }).optional().describe("Only items dated at or after this time."),
  retry: z.boolean().default(false).describe("Also items whose page gave no article."),
});

const backfill = z
  .object({
    queued: z.int(),
    done_by: z.date().nullable().describe("When the last of them is due. Null if none was queued."),
  })
  .meta({ id: "Backfill" });

export type Backfill = z.infer<typeof backfill>;

export const backfillRoutes: Routes = (app, { db, nudges }) => {
  app.post(
    "/api/v1/sources/:id/backfill",
    {
      schema: {
        tags: ["Sources"],
        summary: "Read the pages of a source's older items, slowly and with no alerts",
        params: idParams,
        body: z.preprocess((body) => body ?? {}, request),
        response: { 200: backfill },
      },
    },
    async ({ params: { id }, body, caller }) => {
      if (!found(await findPageSettings(db, caller.tenantId, id), "source").full_text)
        throw new Problem(409, `Source ${id} does not read full text. Turn that on first.`);
      const outcome = await db.transaction((tx) => queueOldPages(tx, id, body));
      nudges.emit("pages");
      return outcome;
    },
  );
};
