import { z } from "zod";
import { createKey, listKeys, ROLES, revokeKey } from "../../../../db/keys/keys.ts";
import { oldestFirst, pageOf, pageQuery } from "../../paging.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams } from "../../shapes.ts";

const role = z.enum(ROLES);
const tenant = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9_-]{0,62}$/, "must be up to 63 letters, digits, dashes and underscores");

const apiKey = z
  .object({
    id: z.int(),
    tenant: z.string(),
    role,
    label: z.string().nullable(),
    prefix: z.string().describe("The key's first characters."),
    created_at: z.date(),
    last_used_at: z.date().nullable().describe("To the minute."),
    revoked_at: z.date().nullable(),
  })
  .meta({ id: "ApiKey" });

export const newKey = z.strictObject({
  tenant: tenant.optional().describe("By default the caller's. A tenant is made with its first key."),
  role: role.default("write"),
  label: z.string().max(200).optional(),
});

const config = { access: "operator" } as const;
const tags = ["Keys"];

export const keyRoutes: Routes = (app, { db }) => {
  app.get(
    "/api/v1/me",
    {
      schema: {
        tags,
        summary: "The calling key's tenant and role",
        response: { 200: z.object({ tenant: z.string(), role }) },
      },
    },
    async ({ caller }) => ({ tenant: caller.tenantId, role: caller.role }),
  );

  app.get(
    "/api/v1/keys",
    {
      config,
      schema: { tags, summary: "List every tenant's keys", querystring: pageQuery, response: { 200: pageOf(apiKey) } },
    },
    ({ query }) => oldestFirst(query, (afterId, limit) => listKeys(db, afterId, limit)),
  );

  app.post(
    "/api/v1/keys",
    {
      config,
      schema: {
        tags,
        summary: "Make a key, which only this answer shows",
        body: newKey,
        response: { 201: apiKey.extend({ key: z.string() }) },
      },
    },
    async ({ body, caller }, reply) =>
      reply.code(201).send(await createKey(db, { ...body, tenant: body.tenant ?? caller.tenantId })),
  );

  app.delete(
    "/api/v1/keys/:id",
    { config, schema: { tags, summary: "Revoke a key", params: idParams, response: { 200: apiKey } } },
    async ({ params, caller }) => {
      if (params.id === caller.keyId) throw new Problem(409, "A key cannot revoke itself. Use another operator's key.");
      return found(await revokeKey(db, params.id), "key");
    },
  );
};
