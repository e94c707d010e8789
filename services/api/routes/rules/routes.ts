import { z } from "zod";
import { alertsPerDay } from "../../../../db/alerts/list.ts";
import { isUniqueViolation } from "../../../../db/database.ts";
import { addWithinQuotas, holdQuotas, readUsage } from "../../../../db/quotas/quotas.ts";
import { deleteRule, findRule, insertRule, listRules, rulesThatFit, updateRule } from "../../../../db/rules/rules.ts";
import { QUOTAS } from "../../../domain/quotas/quotas.ts";
import { ONCE_PER } from "../../../domain/rules/rule.ts";
import { timeZone } from "../../../domain/time-zone.ts";
import { periodsOf } from "../../../domain/trends/periods.ts";
import { assertAsExpected, expecting } from "../../expected.ts";
import { pageOf, pageQuery, readCursor, toPage } from "../../paging.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams, optional } from "../../shapes.ts";
import { kind } from "../items/shapes.ts";
import { explanationRoutes } from "./explanation.ts";
import { applyChanges, BLANK_RULE, ruleChanges } from "./input.ts";
import { warner, warnings, withWarnings } from "./warnings.ts";

const tags = ["Rules"];
const DAY_MS = 86_400_000;
/** Only a tenant that is past the usual quota gets shorter pages than it asks for. */
const PAGE_SIZE = QUOTAS.rule_size.usual;

const rule = z
  .object({
    id: z.int(),
    name: z.string(),
    query: z.string().nullable(),
    include_keywords: z.array(z.string()),
    exclude_keywords: z.array(z.string()),
    match_all: z.boolean(),
    word_forms: z.boolean(),
    source_ids: z.array(z.int()),
    tags: z.array(z.string()),
    kinds: z.array(kind),
    channel_ids: z.array(z.int()),
    once_per: z.enum(ONCE_PER),
    alert_on_edits: z.boolean(),
    mentions: z.array(z.string()),
    breaks_quiet: z.boolean(),
    is_active: z.boolean(),
    has_sources: z.boolean().describe("False if none of the sources or tags that it is limited to is there."),
    warnings,
    created_at: z.date(),
    updated_at: z.date(),
  })
  .meta({ id: "Rule" });

export type ShownRule = z.infer<typeof rule>;

function refuseTakenName(name: string | undefined) {
  return (error: unknown): never => {
    throw isUniqueViolation(error) ? new Problem(409, `There is already a rule named "${name}".`) : error;
  };
}

export const ruleRoutes: Routes = (app, { db }) => {
  explanationRoutes(app, db);
  app.get(
    "/api/v1/rules",
    {
      schema: {
        tags,
        summary: "List rules",
        querystring: pageQuery.extend({ name: optional(z.string()), is_active: optional(z.stringbool()) }),
        response: { 200: pageOf(rule) },
      },
    },
    async ({ query: { name, is_active: isActive, cursor, limit: asked }, caller }) => {
      const limit = Math.min(asked, (await rulesThatFit(db, caller.tenantId, PAGE_SIZE)) ?? asked);
      const filter = { name, isActive, afterId: readCursor(cursor, z.int()), limit: limit + 1 };
      const rules = await listRules(db, caller.tenantId, filter);
      return toPage(rules.map(await warner(db, caller.tenantId, rules)), limit, ({ id }) => id);
    },
  );

  app.post(
    "/api/v1/rules",
    {
      schema: {
        tags,
        summary: "Make a rule, which applies to every item stored from now on",
        body: ruleChanges.required({ name: true }),
        response: { 201: rule },
      },
    },
    async ({ body, caller: { tenantId } }, reply) => {
      const settings = await applyChanges(db, tenantId, BLANK_RULE, body);
      const made = await addWithinQuotas(db, tenantId, ["rules", "rule_size"], (tx) =>
        insertRule(tx, tenantId, settings),
      ).catch(refuseTakenName(body.name));
      return reply.code(201).send(await withWarnings(db, tenantId, made));
    },
  );

  app.get(
    "/api/v1/rules/activity",
    {
      schema: {
        tags,
        summary: "How many alerts each rule raised on each day; days without any are left out",
        querystring: z.object({
          days: z.coerce.number().int().min(1).max(366).default(30),
          time_zone: timeZone.describe("In which days begin."),
        }),
        response: { 200: pageOf(z.object({ rule_id: z.int(), day: z.iso.date(), count: z.int() })) },
      },
    },
    async ({ query: { days, time_zone }, caller }) => {
      // From a day earlier, so that the first that is kept is whole however the clocks have changed.
      const since = new Date(Date.now() - (days + 1) * DAY_MS).toISOString();
      const periods = periodsOf({ by: "day", timeZone: time_zone, since }, Date.now()).slice(-days);
      return { data: await alertsPerDay(db, caller.tenantId, periods), next_cursor: null };
    },
  );

  app.get(
    "/api/v1/rules/:id",
    { schema: { tags, summary: "One rule", params: idParams, response: { 200: rule } } },
    async ({ params, caller: { tenantId } }) =>
      withWarnings(db, tenantId, found(await findRule(db, tenantId, params.id), "rule")),
  );

  app.patch(
    "/api/v1/rules/:id",
    {
      schema: {
        tags,
        summary: "Change, pause or resume a rule",
        params: idParams,
        body: ruleChanges.extend(expecting),
        response: { 200: rule },
      },
    },
    ({ params: { id }, body: { expected, ...body }, caller: { tenantId } }) =>
      db
        .transaction(async (tx) => {
          const quotas = await holdQuotas(tx, tenantId);
          const before = await readUsage(tx, tenantId, ["rule_size"]);
          const current = found(await findRule(tx, tenantId, id, { lock: true }), "rule");
          if (expected) assertAsExpected(rule.parse(await withWarnings(tx, tenantId, current)), expected, body);
          const changed = await updateRule(tx, tenantId, id, await applyChanges(tx, tenantId, current, body));
          await quotas.check(["rule_size"], before);
          return withWarnings(tx, tenantId, changed);
        })
        .catch(refuseTakenName(body.name)),
  );

  app.delete(
    "/api/v1/rules/:id",
    { schema: { tags, summary: "Remove a rule; its alerts stay", params: idParams, response: { 200: rule } } },
    async ({ params, caller: { tenantId } }) =>
      withWarnings(db, tenantId, found(await deleteRule(db, tenantId, params.id), "rule")),
  );
};
