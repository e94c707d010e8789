import { z } from "zod";
import type { Counts } from "../../../../db/trends/count.ts";
import { sum } from "../../../../infra/kafka/lag.ts";
import { type Period, STEPS } from "../../../domain/trends/periods.ts";
import { warnings } from "../rules/warnings.ts";

const part = {
  count: z.int().describe("The items that match."),
  items: z.int().describe("All the items that pass the filters."),
  share: z.number().describe("`count` divided by `items`, from 0 to 1."),
};

const series = z.object({
  query: z.string(),
  exact: z.boolean().describe("False if there were too many candidates to read, and each `count` is an estimate."),
  margin: z.int().describe("How far an estimated total may be off, 19 times in 20."),
  ...part,
  periods: z.array(
    z.object({
      date: z.string().describe("The day, or the week's Monday, as in 2026-08-03."),
      since: z.date(),
      until: z.date(),
      ...part,
    }),
  ),
  source_count: z.int().describe("How many sources have a match."),
  sources: z
    .array(z.object({ source_id: z.int(), source_title: z.string().nullable(), ...part }))
    .describe("Those with the most matches."),
});

export const trend = z
  .object({
    by: z.enum(STEPS),
    time_zone: z.string(),
    undated: z.int().describe("Items that are in no period, since they have no date."),
    series: z.array(series).describe("One for each query, in order."),
    warnings: warnings.optional(),
  })
  .meta({ id: "Trend" });

export type Trend = z.infer<typeof trend>;

const partOf = (count = 0, items = 0) => ({ count, items, share: items > 0 ? count / items : 0 });

/** Each query's series, without the titles of its sources. */
export function seriesOf({ all, matches, sourceIds }: Counts, queries: string[], periods: Period[], most: number) {
  return matches.map(({ isExact, margin, byPeriod, bySource }, index) => {
    const sources = sourceIds
      .map((source_id, at) => ({ source_id, ...partOf(bySource[at], all.bySource[at]) }))
      .filter(({ count }) => count > 0)
      .sort((a, b) => b.count - a.count || a.source_id - b.source_id);
    return {
      query: queries[index] ?? "",
      exact: isExact,
      margin,
      ...partOf(sum(byPeriod), sum(all.byPeriod)),
      periods: periods.map(({ date, since, until }, at) => ({
        date,
        since: new Date(since),
        until: new Date(until),
        ...partOf(byPeriod[at], all.byPeriod[at]),
      })),
      source_count: sources.length,
      sources: sources.slice(0, most),
    };
  });
}
