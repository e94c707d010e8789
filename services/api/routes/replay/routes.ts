import { z } from "zod";
import { listDifferences, tidyReplays } from "../../../../db/replay/plans.ts";
import {
  cancelReplays,
  countUnfinishedReplays,
  findReplay,
  insertReplay,
  KEPT_DIFFERENCES,
  listReplays,
} from "../../../../db/replay/replays.ts";
import { fieldChanges } from "../../../domain/items/field-changes.ts";
import type { Caller } from "../../access.ts";
import { newestFirst, pageOf, pageQuery, readCursor, toPage } from "../../paging.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams } from "../../shapes.ts";
import { placeReplay } from "./range.ts";
import { differenceShape, replayRequest, replayShape, showReplay } from "./shapes.ts";

const MOST_UNFINISHED = 20;
const tags = ["Replays"];

export const replayRoutes: Routes = (app, context) => {
  const { db, nudges } = context;
  const find = async (caller: Caller, id: number) => found(await findReplay(db, caller, id), "replay");

  app.post(
    "/api/v1/replays",
    {
      schema: {
        tags,
        summary: "Run stored snapshots through today's normalizer, as a preview unless `apply` is set",
        body: replayRequest,
        response: { 201: replayShape },
      },
    },
    async ({ body, caller }, reply) => {
      if (body.every_tenant && caller.role !== "operator") {
        throw new Problem(403, "every_tenant: this needs the operator's key.");
      }
      if ((await countUnfinishedReplays(db, caller.tenantId)) >= MOST_UNFINISHED) {
        throw new Problem(409, `${MOST_UNFINISHED} replays are already waiting. Cancel one, or let them finish.`);
      }
      const replay = await insertReplay(db, await placeReplay(context, caller.tenantId, body));
      nudges.emit("replay");
      return reply.code(201).send(showReplay(replay));
    },
  );

  app.get(
    "/api/v1/replays",
    {
      schema: {
        tags,
        summary: "List replays, newest first",
        querystring: pageQuery,
        response: { 200: pageOf(replayShape) },
      },
    },
    ({ query, caller }) =>
      newestFirst(query, async (beforeId, limit) =>
        (await listReplays(db, caller, beforeId, limit)).map((replay) => showReplay(replay)),
      ),
  );

  app.get(
    "/api/v1/replays/:id",
    { schema: { tags, summary: "A replay's progress and counts", params: idParams, response: { 200: replayShape } } },
    async ({ params, caller }) => showReplay(await find(caller, params.id)),
  );

  app.get(
    "/api/v1/replays/:id/differences",
    {
      schema: {
        tags,
        summary: `The first ${KEPT_DIFFERENCES} items that a replay adds, changes or withdraws, field by field`,
        params: idParams,
        querystring: pageQuery,
        response: { 200: pageOf(differenceShape) },
      },
    },
    async ({ params, query: { cursor, limit }, caller }) => {
      const { id } = await find(caller, params.id);
      const rows = await listDifferences(db, id, readCursor(cursor, z.int()) ?? 0, limit + 1);
      const differences = rows.map((row) => ({ ...row, fields: fieldChanges(row.before, row.after) }));
      return toPage(differences, limit, (row) => row.position);
    },
  );

  app.post(
    "/api/v1/replays/:id/cancel",
    {
      schema: {
        tags,
        summary: "Stop a replay; what it has applied stays",
        params: idParams,
        response: { 200: replayShape },
      },
    },
    async ({ params, caller }) => {
      await cancelReplays(db, (await find(caller, params.id)).id);
      await tidyReplays(db);
      nudges.emit("replay");
      return showReplay(await find(caller, params.id));
    },
  );
};
