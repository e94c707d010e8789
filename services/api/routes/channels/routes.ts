import type { FastifyError } from "fastify";
import { findChannel, listChannels, removeChannel } from "../../../../db/channels/channels.ts";
import { countUndelivered } from "../../../../db/deliveries/log.ts";
import { ChannelError } from "../../../domain/channels/channel-error.ts";
import type { Caller } from "../../access.ts";
import { assertAsExpected, expecting } from "../../expected.ts";
import { oldestFirst, pageOf, pageQuery } from "../../paging.ts";
import { faultyFields, found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams } from "../../shapes.ts";
import { collapse } from "./collapse.ts";
import { preview } from "./preview.ts";
import { resendAll } from "./resend.ts";
import { addChannel, editChannel, testChannel } from "./setup.ts";
import {
  channel,
  channelChanges,
  channelInFull,
  collapseResult,
  newChannel,
  previewRequest,
  previewResult,
  resendResult,
  savedChannel,
  testResult,
} from "./shapes.ts";

const tags = ["Channels"];
const channelEdit = channelChanges.extend(expecting).meta({ id: "ChannelChanges" });

function rethrowAsProblem(error: FastifyError): never {
  if (!(error instanceof ChannelError)) throw error;
  if (error.fault) throw faultyFields([error.fault], { code: error.code });
  throw new Problem(error.code === "invalid" ? 400 : 422, `${error.message}.`, { code: error.code });
}

export const channelRoutes: Routes = (app, context) => {
  const { db } = context;
  const ownChannel = async ({ tenantId }: Caller, id: number) => found(await findChannel(db, tenantId, id), "channel");
  app.setErrorHandler(rethrowAsProblem);

  app.get(
    "/api/v1/channels",
    { schema: { tags, summary: "List channels", querystring: pageQuery, response: { 200: pageOf(channel) } } },
    ({ caller, query }) => oldestFirst(query, (afterId, limit) => listChannels(db, caller.tenantId, afterId, limit)),
  );

  app.post(
    "/api/v1/channels",
    { schema: { tags, summary: "Add a channel", body: newChannel, response: { 201: savedChannel } } },
    async ({ caller, body }, reply) => reply.code(201).send(await addChannel(context, caller.tenantId, body)),
  );

  app.get(
    "/api/v1/channels/:id",
    { schema: { tags, summary: "Show a channel", params: idParams, response: { 200: channelInFull } } },
    async ({ caller, params }) => ({
      ...(await ownChannel(caller, params.id)),
      undelivered: await countUndelivered(db, params.id),
    }),
  );

  app.patch(
    "/api/v1/channels/:id",
    {
      schema: {
        tags,
        summary: "Change, pause or resume a channel",
        params: idParams,
        body: channelEdit,
        response: { 200: savedChannel },
      },
    },
    async ({ caller, params, body: { expected, ...changes } }) => {
      const stored = await ownChannel(caller, params.id);
      if (expected) assertAsExpected(channel.parse(stored), expected, changes);
      return editChannel(context, stored, changes);
    },
  );

  app.delete(
    "/api/v1/channels/:id",
    {
      schema: { tags, summary: "Remove a channel, with its deliveries", params: idParams, response: { 200: channel } },
    },
    async ({ caller, params }) => {
      const removed = await ownChannel(caller, params.id);
      await db.transaction(async (tx) => {
        const rules = await removeChannel(tx, caller.tenantId, removed.id);
        if (rules.length === 0) return;
        throw new Problem(409, `Change or remove the rules that send only to this channel first: ${rules.join(", ")}.`);
      });
      return removed;
    },
  );

  app.post(
    "/api/v1/channels/:id/test",
    {
      schema: {
        tags,
        summary: "Send a test message; if it gets through, so do the retries that are waiting",
        params: idParams,
        response: { 200: testResult },
      },
    },
    async ({ caller, params }) => {
      const { result, status, error } = await testChannel(context, await ownChannel(caller, params.id));
      return { result, status_code: status, error };
    },
  );

  app.post(
    "/api/v1/channels/:id/resend",
    {
      schema: {
        tags,
        summary: "Resume a channel, and send all that has not reached it",
        params: idParams,
        response: { 200: resendResult },
      },
    },
    async ({ caller, params }) => resendAll(context, await ownChannel(caller, params.id)),
  );

  app.post(
    "/api/v1/channels/preview",
    {
      config: { access: "read" },
      schema: {
        tags,
        summary: "Try a template on the newest alerts, and send nothing",
        body: previewRequest,
        response: { 200: previewResult },
      },
    },
    ({ caller, body }) => preview(db, caller.tenantId, body),
  );

  app.post(
    "/api/v1/channels/:id/collapse",
    {
      schema: {
        tags,
        summary: "Send one digest in place of all that is waiting",
        params: idParams,
        response: { 200: collapseResult },
      },
    },
    async ({ caller, params }) => collapse(context, await ownChannel(caller, params.id)),
  );
};
