import { countPages } from "../../../../db/articles/counts.ts";
import { findSourceSettings } from "../../../../db/sources/settings.ts";
import { createExtraction } from "../../../runtime/articles/extraction.ts";
import { found } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams as params } from "../../shapes.ts";
import { TAGS as tags } from "../sources/shapes.ts";
import { backfillRoutes } from "./backfill.ts";
import { previewArticle, previewRequest } from "./preview.ts";
import { articleReplayRoutes } from "./replay.ts";
import { articlePreview, sourcePages } from "./shapes.ts";

export const articleRoutes: Routes = (app, context) => {
  const { db } = context;
  const sourceWith = async (tenantId: string, id: number) =>
    found(await findSourceSettings(db, tenantId, id), "source");
  // A thread of its own, so that a preview does not wait behind a replay.
  const extraction = createExtraction(1);
  app.addHook("onClose", extraction.stop);
  backfillRoutes(app, context);
  articleReplayRoutes(app, context);

  app.get(
    "/api/v1/sources/:id/pages",
    {
      schema: {
        tags,
        summary: "How many of a source's pages were read, and why others were not",
        params,
        response: { 200: sourcePages },
      },
    },
    async ({ params, caller }) => countPages(db, (await sourceWith(caller.tenantId, params.id)).id),
  );

  app.post(
    "/api/v1/sources/:id/article-preview",
    {
      schema: {
        tags,
        summary: "Show the article that selectors find on a page",
        description: "Nothing is saved. A selector that is left out is the source's own, and null is none.",
        params,
        body: previewRequest,
        response: { 200: articlePreview },
      },
    },
    async ({ params, body, caller: { tenantId } }) =>
      previewArticle(context, extraction, tenantId, await sourceWith(tenantId, params.id), body),
  );
};
