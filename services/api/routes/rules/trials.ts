import { z } from "zod";
import { arrivalOf, contentUpTo } from "../../../../db/alerts/evidence.ts";
import { listAlerts } from "../../../../db/alerts/list.ts";
import type { Queryable } from "../../../../db/database.ts";
import { findRule, listRules } from "../../../../db/rules/rules.ts";
import { filterFor } from "../../../../db/search/items.ts";
import type { ItemSearch } from "../../../../db/search/search.ts";
import { Document } from "../../../domain/query/document.ts";
import { queryOf } from "../../../domain/query/parse.ts";
import type { Query } from "../../../domain/query/query.ts";
import { explain, type ItemHistory, OUTCOMES, summarize } from "../../../domain/rules/explain.ts";
import { caseHints, usesWordForms, wordFormsHints } from "../../../domain/rules/hints.ts";
import { firstOfEachArticle, RATE_DAYS, ratePerDay } from "../../../domain/rules/trial.ts";
import { found } from "../../problem.ts";
import type { App } from "../../routes.ts";
import { idParameter, idParams, optional } from "../../shapes.ts";
import { foundItem, presentFound } from "../items/shapes.ts";
import { applyChanges, BLANK_RULE, ruleChanges } from "./input.ts";
import { warnings, withWarnings } from "./warnings.ts";

const tags = ["Rules"];
const TRIAL_MATCHES = 500;
const MOST_EXPLAINED = 1000;

const trial = z.object({
  data: z.array(foundItem).describe("The newest of the items that the rule would have raised, had they come live."),
  alerts: z.int().describe("How many it would have raised."),
  duplicates: z.int().describe("How many more match, but repeat an article."),
  complete: z.boolean().describe(`False if the trial stopped early, as it does after ${TRIAL_MATCHES} matches.`),
  matches_per_day: z.number().describe(`By the items' dates, over the last ${RATE_DAYS} days at most.`),
  hints: z
    .array(z.object({ kind: z.enum(["case", "word_forms"]), message: z.string() }))
    .describe("Where case or word forms would change the result much."),
  warnings,
});

const verdict = { outcome: z.enum(OUTCOMES), reason: z.string() };
const explanation = z.object({
  item_id: z.int(),
  title: z.string().nullable(),
  ...verdict,
  rules: z
    .array(z.object({ rule_id: z.int(), name: z.string(), ...verdict, words: z.array(z.string()) }))
    .describe(`Those that came closest first, and ${MOST_EXPLAINED} at most.`),
});

export type Trial = z.infer<typeof trial>;
export type ItemExplanation = z.infer<typeof explanation>;

async function historyOf(db: Queryable, tenantId: string, itemId: number): Promise<ItemHistory> {
  const arrival = found(await arrivalOf(db, tenantId, itemId), "item");
  const entry = found((await contentUpTo(db, [{ itemId, revision: arrival.revision }]))[0], "item");
  return {
    arrival,
    document: new Document(entry, arrival.tags),
    placement: { sourceId: entry.item.source_id, tags: arrival.tags, kind: entry.item.kind },
    alerts: (await listAlerts(db, tenantId, { itemId, limit: MOST_EXPLAINED })).reverse(),
  };
}

export function trialRoutes(app: App, db: Queryable, search: ItemSearch): void {
  app.post(
    "/api/v1/rules/test",
    {
      config: { access: "read" },
      schema: {
        tags,
        summary: "Run a rule, saved or not, over the stored items; nothing is saved or sent",
        body: ruleChanges.extend({
          rule_id: z.int().optional().describe("A saved rule to start from. The other fields override its own."),
          limit: z.int().min(1).max(TRIAL_MATCHES).default(20),
        }),
        response: { 200: trial },
      },
    },
    async ({ body: { rule_id, limit, ...changes }, caller: { tenantId } }) => {
      const base = rule_id === undefined ? BLANK_RULE : found(await findRule(db, tenantId, rule_id), "rule");
      const rule = await applyChanges(db, tenantId, base, changes);
      const query = queryOf(rule);
      const filter = await filterFor(db, tenantId, rule);
      const run = (tried: Query) =>
        search.page({ ...filter, tenantId, query: tried, order: "published", after: null, limit: TRIAL_MATCHES });
      const page = await run(query);
      const withForms = queryOf({ ...rule, word_forms: true });
      const foundWithForms = !rule.word_forms && usesWordForms(withForms) ? (await run(withForms)).found : [];
      const raised = firstOfEachArticle(page.found);
      return {
        data: raised.slice(0, limit).map((one) => presentFound(one, query)),
        alerts: raised.length,
        duplicates: page.found.length - raised.length,
        complete: page.next === null,
        matches_per_day: ratePerDay(raised, page.next === null, Date.now()),
        hints: [
          ...caseHints(
            query,
            page.found.map(({ entry }) => entry),
          ),
          ...wordFormsHints(
            query,
            withForms,
            foundWithForms.map(({ document }) => document),
          ),
        ],
        warnings: (await withWarnings(db, tenantId, rule)).warnings,
      };
    },
  );

  app.get(
    "/api/v1/items/:id/explanation",
    {
      schema: {
        tags,
        summary: "Why an item did or did not alert",
        params: idParams,
        querystring: z.object({ rule_id: optional(idParameter).describe("Only this rule.") }),
        response: { 200: explanation },
      },
    },
    async ({ params: { id }, query: { rule_id }, caller: { tenantId } }) => {
      const history = await historyOf(db, tenantId, id);
      const rules = rule_id ? [found(await findRule(db, tenantId, rule_id), "rule")] : await listRules(db, tenantId);
      const explained = rules
        .map((rule) => ({ rule_id: rule.id, name: rule.name, ...explain(rule, history) }))
        .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || b.words.length - a.words.length);
      const { outcome, reason } = (rule_id && explained[0]) || summarize(history, explained);
      const title = history.document.tokens("title").text || null;
      return { item_id: id, title, outcome, reason, rules: explained.slice(0, MOST_EXPLAINED) };
    },
  );
}
