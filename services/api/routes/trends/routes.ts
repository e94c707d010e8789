import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { filterFor } from "../../../../db/search/items.ts";
import type { ItemSearch } from "../../../../db/search/search.ts";
import { countMatches } from "../../../../db/trends/count.ts";
import { sourceTitles } from "../../../../db/trends/sources.ts";
import { parseQuery } from "../../../domain/query/parse.ts";
import { timeZone } from "../../../domain/time-zone.ts";
import { QUICK, THOROUGH } from "../../../domain/trends/effort.ts";
import { periodsOf, type Span, SpanError, STEPS } from "../../../domain/trends/periods.ts";
import { MOST_QUERIES } from "../../../domain/trends/tally.ts";
import { faultyField, Problem } from "../../problem.ts";
import type { App } from "../../routes.ts";
import { optional, repeatable } from "../../shapes.ts";
import { readQuery } from "../search/query.ts";
import { itemQuery, unknownTags } from "../search/routes.ts";
import { seriesOf, trend } from "./shapes.ts";

const trendQuery = itemQuery.pick({ word_forms: true, source_id: true, tag: true, kind: true, until: true }).extend({
  q: repeatable(z.string()).describe(`A query, in the language of rules. Give 1 to ${MOST_QUERIES}.`),
  by: optional(z.enum(STEPS)).describe("`day` (the default) or `week`, which begins on Monday."),
  time_zone: optional(timeZone).describe("In which days begin, also those of `since` and `until`. The default is UTC."),
  since: itemQuery.shape.since.describe("Published at or after this time. The default gives 30 days or 26 weeks."),
  exact: optional(z.stringbool()).describe("Take up to 25 seconds rather than estimate."),
  sources: optional(z.coerce.number().int().min(0).max(10_000)).describe("How many to list. The default is 10."),
});

function periodsWithin(span: Span) {
  try {
    return periodsOf(span, Date.now());
  } catch (error) {
    throw error instanceof SpanError ? new Problem(400, error.message) : error;
  }
}

function readQueries(texts: string[], wordForms?: boolean) {
  if (texts.length < 1 || texts.length > MOST_QUERIES) throw faultyField("q", `must give 1 to ${MOST_QUERIES} queries`);
  return texts.map((text) => readQuery("q", text, () => parseQuery(text, wordForms)));
}

export function trendRoutes(app: App, db: Queryable, search: ItemSearch): void {
  app.get(
    "/api/v1/trends",
    {
      schema: {
        tags: ["Trends"],
        summary: "Count the items that queries match, by day or week and by source",
        querystring: trendQuery,
        response: { 200: trend },
      },
    },
    async ({ query: asked, caller: { tenantId } }) => {
      const { by = "day", time_zone = "UTC", since, until, tag } = asked;
      const queries = readQueries(asked.q, asked.word_forms);
      const periods = periodsWithin({ by, timeZone: time_zone, since, until });
      const filter = await filterFor(db, tenantId, { source_ids: asked.source_id, tags: tag, kinds: asked.kind });
      const effort = asked.exact ? THOROUGH : QUICK;
      const counts = await countMatches(db, search.segments, { ...filter, tenantId, queries, periods, effort });
      const series = seriesOf(counts, asked.q, periods, asked.sources ?? 10);
      const listed = series.flatMap(({ sources }) => sources.map(({ source_id }) => source_id));
      const titles = await sourceTitles(db, listed);
      return {
        by,
        time_zone,
        undated: counts.all.undated,
        series: series.map((one) => ({
          ...one,
          sources: one.sources.map((source) => ({ ...source, source_title: titles.get(source.source_id) ?? null })),
        })),
        ...(await unknownTags(db, tenantId, tag, queries)),
      };
    },
  );
}
