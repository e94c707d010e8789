import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api, problemOf, statusOf } from "../../api/client.ts";
import type { QueryOf, Trend } from "../../api/types.ts";
import { count, counted, percent } from "../../format/numbers.ts";
import { sourceOf } from "../../format/text.ts";
import { TIME_ZONE } from "../../format/time.ts";
import { useFilters } from "../../ui/address.ts";
import { Chip, Segments } from "../../ui/filters.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { onlySource } from "../sources/source-filters.tsx";
import { dateOf, MOST_LINES, TrendChart } from "./trend-chart.tsx";

const STEPS = { day: "Days", week: "Weeks" };
const MEASURES = { count: "Count", share: "Share" };
const COMPARED = Array.from({ length: MOST_LINES - 1 }, (_, index) => `vs${index + 1}`);
const REFRESH_MS = 30_000;
const LISTED_SOURCES = 5;

function Totals({ series, onSource }: { series: Trend["series"][number]; onSource(id: number): void }) {
  const about = series.exact ? "" : "about ";
  const others = series.source_count - series.sources.length;
  return (
    <div className="meta totals">
      <span>
        <strong dir="auto">{series.query}</strong> is in {about}
        {count(series.count)} of {counted(series.items, "item")} ({percent(series.share)}) since{" "}
        {dateOf(series.periods[0]?.since ?? 0)}
        {!series.exact && `, give or take ${count(series.margin)}`}
      </span>
      {series.sources.map((part) => (
        <button
          key={part.source_id}
          type="button"
          className="chip"
          title={`${percent(part.share)} of its items. Show only this source.`}
          onClick={() => onSource(part.source_id)}
        >
          <span className="clip">{sourceOf(part)}</span> {about}
          {count(part.count)}
        </button>
      ))}
      {others > 0 && <span>and {counted(others, "more source")}</span>}
    </div>
  );
}

function Compare({ onAdd }: { onAdd(query: string): void }) {
  return (
    <form action={(fields) => onAdd(String(fields.get("query")).trim())}>
      <input name="query" aria-label="Compare with another query" placeholder="Compare with…" spellCheck={false} />
    </form>
  );
}

type Search = Omit<QueryOf<"/api/v1/trends">, "q"> & { q: string };

/** The chart of a search. What it shows lives in the address, as the search's filters do. */
export function TrendCard({ search, usualStep }: { search: Search; usualStep: Trend["by"] }) {
  const filters = useFilters();
  const by = filters.choice("by", ["day", "week"]) ?? usualStep;
  const measure = filters.choice("measure", ["share"]) ?? "count";
  const compared = COMPARED.filter((name) => filters.text(name)?.trim());
  const free = COMPARED.find((name) => !compared.includes(name));
  const q = [search.q, ...compared.flatMap((name) => filters.text(name) ?? [])];
  const query = { ...search, q, by, time_zone: TIME_ZONE, sources: LISTED_SOURCES };
  // Reading every candidate is slow, so it is done only for the very chart that it was asked for.
  const [exactFor, setExactFor] = useState<string>();
  const isThorough = exactFor === JSON.stringify(query);
  const answer = api.useQuery(
    "get",
    "/api/v1/trends",
    { params: { query: { ...query, exact: isThorough ? "true" : undefined } } },
    { placeholderData: keepPreviousData, refetchInterval: !isThorough && REFRESH_MS, refetchOnWindowFocus: false },
  );
  // The list below says what is wrong with the search's own query.
  const isSaidBelow = statusOf(answer.error) === 400 && problemOf(answer.error).query === search.q;
  const controls = (
    <div className="row">
      <Segments label="Count by" options={STEPS} value={by} onChange={(by) => filters.set({ by })} />
      <Segments label="Measure" options={MEASURES} value={measure} onChange={(measure) => filters.set({ measure })} />
    </div>
  );
  if (isSaidBelow) return null;
  return (
    <Card title="Trend" aside={controls}>
      <Loaded answer={answer}>
        {(trend) => (
          <div className="trend" aria-busy={answer.isPlaceholderData}>
            <TrendChart trend={trend} measure={measure} />
            {trend.series.map((series) => (
              <Totals key={series.query} series={series} onSource={(id) => filters.set(onlySource(String(id)))} />
            ))}
            {trend.undated > 0 && <small>Not counted: {counted(trend.undated, "item")} with no date.</small>}
          </div>
        )}
      </Loaded>
      <div className="row">
        {compared.map((name) => (
          <Chip key={name} onRemove={() => filters.set({ [name]: "" })}>
            {filters.text(name)}
          </Chip>
        ))}
        {free && <Compare onAdd={(added) => q.includes(added) || filters.set({ [free]: added })} />}
        {!isThorough && answer.data?.series.some(({ exact }) => !exact) && (
          <button type="button" onClick={() => setExactFor(JSON.stringify(query))}>
            Count exactly
          </button>
        )}
      </div>
    </Card>
  );
}
