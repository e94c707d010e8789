import { z } from "zod";
import { findItems } from "../../../../db/search/items.ts";
import { found } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams } from "../../shapes.ts";
import { item, presentItem } from "./shapes.ts";

const fullItem = item.extend({
  text: z.string().nullable().describe("The whole plain text."),
  categories: z.array(z.string()),
  enclosures: z.array(z.object({ url: z.string(), media_type: z.string().nullable(), bytes: z.number().nullable() })),
  language: z.string().nullable(),
  structured: z.unknown().describe("A snapshot feed's item, whole; otherwise null."),
});

export const itemRoutes: Routes = (app, { db }) => {
  app.get(
    "/api/v1/items/:id",
    {
      schema: {
        tags: ["Items"],
        summary: "One item, with its full text and details",
        params: idParams,
        response: { 200: fullItem },
      },
    },
    async ({ params, caller }) => {
      const stored = found((await findItems(db, caller.tenantId, [params.id]))[0], "item");
      const { item, details } = stored.entry;
      return {
        ...presentItem(stored),
        text: details?.text ?? item.summary,
        categories: details?.categories ?? [],
        enclosures: details?.enclosures ?? [],
        language: details?.language ?? null,
        structured: JSON.parse(details?.structured ?? "null"),
      };
    },
  );
};
