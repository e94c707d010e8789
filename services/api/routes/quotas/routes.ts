import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import {
  lockOwnQuotas,
  ownQuotas,
  readQuotas,
  readUsage,
  saveQuotas,
  tenantExists,
} from "../../../../db/quotas/quotas.ts";
import { QUOTA_NAMES } from "../../../domain/quotas/quotas.ts";
import { assertAsExpected, expecting } from "../../expected.ts";
import { faultyField, Problem } from "../../problem.ts";
import type { App, Routes } from "../../routes.ts";
import { optional } from "../../shapes.ts";

const tags = ["Quotas"];
const name = z.enum(QUOTA_NAMES);
const tenant = z.string().toLowerCase();

const quotaList = z
  .object({
    tenant: z.string().nullable().describe("Null for the quotas of every tenant that has none of its own."),
    data: z.array(
      z.object({
        name,
        limit: z.int(),
        used: z.int().nullable().describe("Streams and requests are those of the copy of the API that answers."),
        set_for: z.enum(["tenant", "all"]).nullable().describe("Null unless the operator has changed it."),
      }),
    ),
  })
  .meta({ id: "Quotas" });

export type QuotaList = z.infer<typeof quotaList>;

const changes = z.strictObject({
  tenant: tenant.optional().describe("Without it, the change is for every tenant that has no value of its own."),
  limits: z.partialRecord(name, z.int().min(0).nullable()).describe("A null takes an earlier change back."),
  expected: expecting.expected.describe("Limits as you last read them, with null for one that was not set here."),
});

async function listQuotas(app: App, db: Queryable, tenantId: string | null): Promise<QuotaList> {
  const limits = await readQuotas(db, tenantId);
  const [forAll, own] = [await ownQuotas(db, null), tenantId ? await ownQuotas(db, tenantId) : {}];
  const used = tenantId && {
    ...(await readUsage(db, tenantId)),
    streams: app.countOpen("streams", tenantId),
    requests: app.countOpen("requests", tenantId),
  };
  const data = QUOTA_NAMES.map((name): QuotaList["data"][number] => ({
    name,
    limit: limits[name],
    used: used ? used[name] : null,
    set_for: name in own ? "tenant" : name in forAll ? "all" : null,
  }));
  return { tenant: tenantId, data };
}

async function checkTenant(db: Queryable, tenantId: string | undefined): Promise<void> {
  if (tenantId === undefined || (await tenantExists(db, tenantId))) return;
  throw new Problem(404, "There is no such tenant. A tenant is made with its first key.");
}

export const quotaRoutes: Routes = (app, { db }) => {
  app.get(
    "/api/v1/quotas",
    {
      schema: {
        tags,
        summary: "A tenant's quotas, and how much of each it uses",
        querystring: z.object({
          tenant: optional(tenant).describe("For the operator. By default the caller's."),
          all: optional(z.stringbool()).describe("Those of every tenant that has none of its own."),
        }),
        response: { 200: quotaList },
      },
    },
    async ({ caller, query: { tenant = caller.tenantId, all } }) => {
      if (tenant !== caller.tenantId && caller.role !== "operator") {
        throw new Problem(403, "Only the operator's key shows another tenant's quotas.");
      }
      await checkTenant(db, tenant);
      return listQuotas(app, db, all ? null : tenant);
    },
  );

  app.patch(
    "/api/v1/quotas",
    {
      config: { access: "operator" },
      schema: {
        tags,
        summary: "Change quotas, for one tenant or for all",
        body: changes,
        response: { 200: quotaList },
      },
    },
    async ({ body: { tenant, limits, expected = {} } }) => {
      await checkTenant(db, tenant);
      if (limits.requests === 0)
        throw faultyField("limits.requests", "must be at least 1. To stop a tenant, revoke its keys");
      await db.transaction(async (tx) => {
        const own = await lockOwnQuotas(tx, tenant ?? null);
        assertAsExpected(Object.fromEntries(QUOTA_NAMES.map((name) => [name, own[name] ?? null])), expected, limits);
        await saveQuotas(tx, tenant ?? null, limits);
      });
      return listQuotas(app, db, tenant ?? null);
    },
  );
};
