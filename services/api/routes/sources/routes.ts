import { z } from "zod";
import { getSourceDetails, listSourceDetails } from "../../../../db/sources/details.ts";
import { listFetches } from "../../../../db/sources/fetch-log.ts";
import { lockSource, refreshAllSources, refreshSource, removeSources } from "../../../../db/sources/sources.ts";
import type { Context } from "../../../runtime/context.ts";
import { expecting } from "../../expected.ts";
import { oldestFirst, pageOf, pageQuery, readCursor, toPage } from "../../paging.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams } from "../../shapes.ts";
import { addExternalSource, addFeedSource, announceSourceChanges, editSource } from "./changes.ts";
import {
  fetchSchema,
  newSource,
  presentSource,
  type Source,
  sourceChanges,
  sourceHealth,
  sourceSchema,
  sourceState,
  sourceType,
  TAGS as tags,
} from "./shapes.ts";

const refreshedAll = z.object({
  count: z.int(),
  waiting: z.int().describe("How many of them must first wait, since their sites have answered 429."),
  waiting_until: z.date().nullable().describe("The end of the longest such wait."),
});

const listQuery = pageQuery.extend({
  type: sourceType.optional(),
  state: sourceState.optional(),
  health: z
    .union([sourceHealth, z.array(sourceHealth)])
    .optional()
    .describe("May be repeated."),
  tag: z.string().max(200).optional(),
  q: z.string().max(200).optional().describe("Part of the title or the address."),
});

const params = idParams;
const response = { 200: sourceSchema };

async function show({ db }: Context, tenantId: string, id: number): Promise<Source> {
  return presentSource(found(await getSourceDetails(db, tenantId, id), "source"));
}

export const sourceRoutes: Routes = (app, context) => {
  const { db } = context;

  app.post(
    "/api/v1/sources",
    {
      schema: {
        tags,
        summary: "Add a source, or give the one that has this address",
        body: newSource,
        response: { 200: sourceSchema, 201: sourceSchema },
      },
    },
    async ({ body: { type, ...changes }, caller: { tenantId } }, reply) => {
      const { id, isNew } = await (type === "external" ? addExternalSource : addFeedSource)(context, tenantId, changes);
      announceSourceChanges(context);
      return reply.code(isNew ? 201 : 200).send(await show(context, tenantId, id));
    },
  );

  app.get(
    "/api/v1/sources",
    { schema: { tags, summary: "List sources", querystring: listQuery, response: { 200: pageOf(sourceSchema) } } },
    ({ query, caller }) => {
      const filter = { ...query, health: query.health && [query.health].flat() };
      return oldestFirst(query, async (afterId, limit) =>
        (await listSourceDetails(db, caller.tenantId, filter, afterId, limit)).map(presentSource),
      );
    },
  );

  app.get(
    "/api/v1/sources/:id",
    { schema: { tags, summary: "Show a source", params, response } },
    ({ params, caller }) => show(context, caller.tenantId, params.id),
  );

  app.patch(
    "/api/v1/sources/:id",
    { schema: { tags, summary: "Edit a source", params, body: sourceChanges.extend(expecting), response } },
    async ({ params, body: { expected, ...changes }, caller }) => {
      await editSource(context, caller.tenantId, params.id, changes, expected);
      announceSourceChanges(context);
      return show(context, caller.tenantId, params.id);
    },
  );

  app.get(
    "/api/v1/sources/:id/fetches",
    {
      schema: {
        tags,
        summary: "A source's last polls, newest first",
        params,
        querystring: pageQuery,
        response: { 200: pageOf(fetchSchema) },
      },
    },
    async ({ params, query: { cursor, limit }, caller }) => {
      const { id } = await show(context, caller.tenantId, params.id);
      return toPage(await listFetches(db, id, readCursor(cursor, z.int()), limit + 1), limit, (fetch) => fetch.number);
    },
  );
};

function whyNotPolled({ type, state, last_error }: Source): string {
  if (type === "external") return "An external source is never polled.";
  return state === "paused"
    ? "The source is paused. Resume it first."
    : `${last_error}. Edit or resume it to try again.`;
}

export const sourceActionRoutes: Routes = (app, context) => {
  const { db, nudges } = context;

  app.post(
    "/api/v1/sources/refresh",
    { schema: { tags, summary: "Poll every active source now", response: { 202: refreshedAll } } },
    async ({ caller }, reply) => {
      const refreshed = await refreshAllSources(db, caller.tenantId);
      nudges.emit("fetcher");
      return reply.code(202).send(refreshed);
    },
  );

  app.post(
    "/api/v1/sources/:id/refresh",
    { schema: { tags, summary: "Poll a source now", params, response: { 202: sourceSchema } } },
    async ({ params, caller }, reply) => {
      const isPolled = await refreshSource(db, caller.tenantId, params.id);
      const source = await show(context, caller.tenantId, params.id);
      if (!isPolled) throw new Problem(409, whyNotPolled(source));
      nudges.emit("fetcher");
      return reply.code(202).send(source);
    },
  );

  const switches = [
    ["pause", "paused", "Stop polling a source"],
    ["resume", "active", "Poll a paused or retired source again"],
  ] as const;
  for (const [action, state, summary] of switches) {
    app.post(
      `/api/v1/sources/:id/${action}`,
      { schema: { tags, summary, params, response } },
      async ({ params, caller }) => {
        await editSource(context, caller.tenantId, params.id, { state });
        announceSourceChanges(context);
        return show(context, caller.tenantId, params.id);
      },
    );
  }

  app.delete(
    "/api/v1/sources/:id",
    { schema: { tags, summary: "Remove a source, keeping its items", params, response: { 204: z.null() } } },
    async ({ params, caller }, reply) => {
      await db.transaction(async (tx) =>
        removeSources(tx, [found(await lockSource(tx, caller.tenantId, params.id), "source").id]),
      );
      announceSourceChanges(context);
      return reply.code(204).send(null);
    },
  );
};
