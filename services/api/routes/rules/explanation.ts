import { z } from "zod";
import { revisionsOf } from "../../../../db/alerts/evidence.ts";
import { listAlerts } from "../../../../db/alerts/list.ts";
import { isPageComing } from "../../../../db/articles/queue.ts";
import { findArticles } from "../../../../db/articles/read.ts";
import type { Queryable } from "../../../../db/database.ts";
import { findRule, listRules } from "../../../../db/rules/rules.ts";
import { mapInTurns } from "../../../../infra/runtime/turns.ts";
import { withArticle } from "../../../domain/articles/with-article.ts";
import { groupBy } from "../../../domain/keyed-lists.ts";
import { Document } from "../../../domain/query/document.ts";
import {
  byOutcome,
  explain,
  explainRemoved,
  OUTCOMES,
  placed,
  type Revision,
  summarize,
} from "../../../domain/rules/explain.ts";
import { found } from "../../problem.ts";
import type { App } from "../../routes.ts";
import { idFilter, idParams } from "../../shapes.ts";

const MOST_EXPLAINED = 1000;

const verdict = { outcome: z.enum(OUTCOMES), reason: z.string() };
const explanation = z.object({
  item_id: z.int(),
  title: z.string().nullable(),
  ...verdict,
  rules: z
    .array(
      z.object({
        rule_id: z.int(),
        name: z.string(),
        is_removed: z.boolean(),
        revision: z.int(),
        ...verdict,
        words: z.array(z.string()),
      }),
    )
    .describe(
      `Each for the revision that came closest. The closest are first, and there are ${MOST_EXPLAINED} at most.`,
    ),
  revisions: z.array(z.object({ revision: z.int(), ...verdict })).describe("The first, and the latest 21."),
});

export type ItemExplanation = z.infer<typeof explanation>;

async function historyOf(db: Queryable, tenantId: string, itemId: number, upTo?: number): Promise<Revision[]> {
  const alerts = await listAlerts(db, tenantId, { itemId, limit: MOST_EXPLAINED });
  const article = (await findArticles(db, [itemId])).get(itemId);
  const awaitsPage = await isPageComing(db, itemId);
  return (await revisionsOf(db, tenantId, itemId, upTo)).map(({ entry, tags, ...revision }) => ({
    ...revision,
    document: new Document(withArticle(entry, article), tags),
    page: article && { ...article, withoutArticle: new Document(entry, tags) },
    awaitsPage,
    placement: { sourceId: entry.item.source_id, tags, kind: entry.item.kind },
    alert: alerts.find((alert) => alert.revision === revision.profile.revision),
  }));
}

export function explanationRoutes(app: App, db: Queryable): void {
  app.get(
    "/api/v1/items/:id/explanation",
    {
      schema: {
        tags: ["Rules"],
        summary: "Why an item did or did not alert",
        params: idParams,
        querystring: z.object({
          rule_id: idFilter.describe("Only this rule."),
          revision: idFilter.describe("Only this revision."),
        }),
        response: { 200: explanation },
      },
    },
    async ({ params: { id }, query: { rule_id, revision: only }, caller: { tenantId } }) => {
      const history = await historyOf(db, tenantId, id, only);
      const asked = history.filter(({ profile }) => profile.revision === (only ?? profile.revision));
      const { title, revision: latest } = found(asked.at(-1), history.length > 0 ? "revision" : "item").profile;
      const rules = rule_id ? [found(await findRule(db, tenantId, rule_id), "rule")] : await listRules(db, tenantId);
      const byRule = await mapInTurns(rules, (rule) =>
        explain(rule, history)
          .filter(({ revision }) => revision === (only ?? revision))
          .map((one) => ({ rule_id: rule.id, name: rule.name, is_removed: false, ...one })),
      );
      const ids = new Set(rules.map((rule) => rule.id));
      const removed = rule_id
        ? []
        : explainRemoved(asked, (id) => ids.has(id)).map((one) => ({ ...one, is_removed: true }));
      const closest = [...byRule, ...groupBy(removed, (one) => one.rule_id).values()]
        .flatMap((all) => all.toReversed().sort(byOutcome).slice(0, 1))
        .sort(byOutcome);
      const revisions = asked.map((one, index) => {
        const explanations = byRule.flatMap((all) => all[index] ?? []);
        const { outcome, reason } = (rule_id && explanations[0]) || summarize([one], explanations);
        return { revision: one.profile.revision, outcome, reason };
      });
      const { outcome, reason } = placed((rule_id && closest[0]) || summarize(asked, closest), latest);
      const listed = closest.slice(0, MOST_EXPLAINED).map((one) => placed(one, latest));
      return { item_id: id, title, outcome, reason, rules: listed, revisions };
    },
  );
}
