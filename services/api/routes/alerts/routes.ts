import { z } from "zod";
import { type AlertRow, listAlerts } from "../../../../db/alerts/list.ts";
import { releaseAlert } from "../../../../db/alerts/release.ts";
import { MOST_LISTED } from "../../../../db/alerts/repeats.ts";
import { entryOf } from "../../../../db/items/revisions.ts";
import { HELD_REASONS } from "../../../domain/alerts/verdict.ts";
import { withArticle } from "../../../domain/articles/with-article.ts";
import { DELIVERY_STATES } from "../../../domain/deliveries/delivery.ts";
import { Document } from "../../../domain/query/document.ts";
import { highlightWords } from "../../../domain/query/highlight.ts";
import { type StoredMatch, withSentenceFrom } from "../../../domain/rules/stored-match.ts";
import { newestFirst, pageOf, pageQuery } from "../../paging.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idFilter, idParams, optional } from "../../shapes.ts";
import { foundItem, presentItem } from "../items/shapes.ts";

const tags = ["Alerts"];

const alert = z
  .object({
    id: z.int(),
    item_id: z.int(),
    source_id: z.int(),
    item: foundItem.describe("As it was when it matched."),
    matches: z.array(
      z.object({
        rule_id: z.int(),
        name: z.string(),
        words: z.array(z.string()),
        sentence: z.string().nullable().describe("The sentence that matched; null if the words are not in the text."),
      }),
    ),
    is_edit: z.boolean(),
    held_reason: z.enum(HELD_REASONS).nullable().describe("Why it was not sent."),
    same_as_item_id: z.int().nullable().describe("The earlier item that this one repeats."),
    withheld: z
      .array(
        z.object({ rule_id: z.int(), name: z.string(), reason: z.enum(["copy", "story"]), same_as_item_id: z.int() }),
      )
      .describe("The rules whose `once_per` held it back. It may have been sent for others."),
    also_in_sources: z.int().describe("How many other sources have a copy or a report that is kept under it."),
    also_in: z
      .array(
        z.object({
          alert_id: z.int(),
          item_id: z.int(),
          source_id: z.int(),
          source_title: z.string().nullable(),
          title: z.string().nullable(),
          url: z.string().nullable(),
          is_held: z.boolean(),
        }),
      )
      .describe(`The first ${MOST_LISTED} of those. \`under\` lists them all.`),
    delivery_status: z.enum(DELIVERY_STATES).nullable().describe("Over all its channels; null if it has none."),
    created_at: z.date(),
    released_at: z.date().nullable(),
  })
  .meta({ id: "Alert" });

export type ShownAlert = z.infer<typeof alert>;

const alertQuery = pageQuery.extend({
  held: optional(z.stringbool()).describe("`true` lists what was held back, in place of what was raised."),
  rule_id: idFilter,
  source_id: idFilter,
  item_id: idFilter,
  under: idFilter.describe("An alert's id: lists the copies and reports that are kept under it."),
});

function present(row: AlertRow): ShownAlert {
  const entry = entryOf(row);
  const { item_id: id, revision, fetched_at: fetchedAt, source_title: sourceTitle, article, place } = row;
  const document = new Document(withArticle(entry, article));
  const matches = row.matches.map((match: StoredMatch) =>
    match.sentence === undefined ? withSentenceFrom(document, match) : { ...match, sentence: match.sentence },
  );
  const highlight = highlightWords(
    row.matches.flatMap(({ words }) => words),
    document,
  );
  return {
    ...row,
    matches,
    item: { ...presentItem({ id, revision, fetchedAt, sourceTitle, entry, article, place }), highlight },
  };
}

export const alertRoutes: Routes = (app, { db, nudges }) => {
  const alertWith = async (tenantId: string, id: number) =>
    present(found((await listAlerts(db, tenantId, { id, limit: 1 }))[0], "alert"));

  app.get(
    "/api/v1/alerts",
    {
      schema: { tags, summary: "List alerts, newest first", querystring: alertQuery, response: { 200: pageOf(alert) } },
    },
    ({ query, caller }) => {
      const { under, held = under ? undefined : false, rule_id: ruleId, source_id: sourceId, item_id: itemId } = query;
      const filter = { held, under, ruleId, sourceId, itemId };
      return newestFirst(query, async (beforeId, limit) =>
        (await listAlerts(db, caller.tenantId, { ...filter, beforeId, limit })).map(present),
      );
    },
  );

  app.get(
    "/api/v1/alerts/:id",
    { schema: { tags, summary: "One alert", params: idParams, response: { 200: alert } } },
    ({ params, caller }) => alertWith(caller.tenantId, params.id),
  );

  app.post(
    "/api/v1/alerts/:id/release",
    { schema: { tags, summary: "Send an alert that was held back", params: idParams, response: { 200: alert } } },
    async ({ params: { id }, caller: { tenantId } }) => {
      const released = await db.transaction((tx) => releaseAlert(tx, tenantId, id));
      const current = await alertWith(tenantId, id);
      if (!released && !current.released_at) throw new Problem(409, "This alert was never held back.");
      nudges.emit("notifier");
      return current;
    },
  );
};
