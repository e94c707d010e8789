import { z } from "zod";
import { listSourcesToExport } from "../../../../db/sources/details.ts";
import {
  getImport,
  IMPORT_STATUSES,
  ITEM_STATUSES,
  listImportItems,
  listImports,
} from "../../../../db/sources/imports.ts";
import { writeOpml } from "../../../domain/sources/opml-export.ts";
import { takeBodiesAsBytes } from "../../bodies.ts";
import { newestFirst, pageOf, pageQuery, readCursor, toPage } from "../../paging.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams as params } from "../../shapes.ts";
import { confirmWithinQuota, previewImport, startImporter } from "./importer.ts";
import { sourceState, TAGS as tags } from "./shapes.ts";

const FILE_BYTES = 64 * 1024 * 1024;

const importSchema = z
  .object({
    id: z.int(),
    status: z.enum(IMPORT_STATUSES),
    total_items: z.int().describe("The sum of the new, existing, duplicate and invalid ones."),
    new_items: z.int().describe("To be added. Each ends as imported or failed."),
    existing_items: z.int(),
    duplicate_items: z.int().describe("Listed earlier in the same file."),
    invalid_items: z.int(),
    imported_items: z.int(),
    failed_items: z.int(),
    noted_items: z.int().describe("New ones that have a note."),
    error: z.string().nullable(),
    created_at: z.date(),
    completed_at: z.date().nullable(),
  })
  .meta({ id: "Import" });

const itemStatus = z.enum(ITEM_STATUSES);
const itemSchema = z
  .object({
    position: z.int(),
    status: itemStatus,
    url: z.string(),
    title: z.string().nullable(),
    tags: z.array(z.string()),
    source_id: z.int().nullable(),
    error: z.string().nullable(),
    note: z.string().nullable().describe("Which of another reader's settings were changed or dropped."),
  })
  .meta({ id: "ImportItem" });

export const importRoutes: Routes = (app, context) => {
  const { db } = context;
  let importer: ReturnType<typeof startImporter> | undefined;
  app.addHook("onListen", async () => {
    importer = startImporter(context);
  });
  app.addHook("onClose", async () => importer?.stop());
  takeBodiesAsBytes(app);

  app.post(
    "/api/v1/imports",
    {
      bodyLimit: FILE_BYTES,
      schema: {
        tags,
        summary: "Preview an import",
        description: "The body is an OPML file, or a list with an address on each line. Nothing is added yet.",
        response: { 201: importSchema },
      },
    },
    async ({ body, headers, caller }, reply) => {
      if (!Buffer.isBuffer(body) || headers["content-type"]?.startsWith("multipart/")) {
        throw new Problem(400, "Send the file itself as the body, as `curl --data-binary @FILE` does.");
      }
      return reply.code(201).send(await previewImport(context, caller.tenantId, body));
    },
  );

  app.post(
    "/api/v1/imports/:id/confirm",
    {
      schema: {
        tags,
        summary: "Add the new sources of a preview, in the background",
        params,
        querystring: z.object({ state: sourceState.default("active").describe("The state that they start in.") }),
        response: { 202: importSchema },
      },
    },
    async ({ params, query, caller }, reply) => {
      await db.transaction((tx) => confirmWithinQuota(tx, caller.tenantId, params.id, query.state));
      importer?.wake();
      const confirmed = found(await getImport(db, caller.tenantId, params.id), "import");
      if (confirmed.status === "importing" || confirmed.status === "completed") return reply.code(202).send(confirmed);
      throw new Problem(409, `Only a preview can be confirmed, and this import's status is ${confirmed.status}.`);
    },
  );

  app.get(
    "/api/v1/imports",
    {
      schema: {
        tags,
        summary: "List the last week's imports",
        querystring: pageQuery,
        response: { 200: pageOf(importSchema) },
      },
    },
    ({ query, caller }) => newestFirst(query, (beforeId, limit) => listImports(db, caller.tenantId, beforeId, limit)),
  );

  app.get(
    "/api/v1/imports/:id",
    { schema: { tags, summary: "Show an import's progress", params, response: { 200: importSchema } } },
    async ({ params, caller }) => found(await getImport(db, caller.tenantId, params.id), "import"),
  );

  app.get(
    "/api/v1/imports/:id/items",
    {
      schema: {
        tags,
        summary: "List what an import's file holds",
        params,
        querystring: pageQuery.extend({ status: itemStatus.optional(), noted: z.stringbool().optional() }),
        response: { 200: pageOf(itemSchema) },
      },
    },
    async ({ params, query: { cursor, limit, ...filter }, caller }) => {
      const { id } = found(await getImport(db, caller.tenantId, params.id), "import");
      const items = await listImportItems(db, id, filter, readCursor(cursor, z.int()) ?? 0, limit + 1);
      return toPage(items, limit, (item) => item.position);
    },
  );

  app.get(
    "/api/v1/sources/export",
    {
      schema: {
        tags,
        summary: "Export every feed as OPML, without secrets",
        response: { 200: { description: "The file.", content: { "text/x-opml": { schema: z.string() } } } },
      },
    },
    async ({ caller }, reply) =>
      reply
        .type("text/x-opml; charset=utf-8")
        .header("content-disposition", 'attachment; filename="freshet.opml"')
        .send(writeOpml(await listSourcesToExport(db, caller.tenantId))),
  );
};
