import { keepPreviousData } from "@tanstack/react-query";
import { Download, FileUp, Plus, RefreshCw, Rss, SearchX, Tags } from "lucide-react";
import { Link } from "wouter";
import { api, client, dataOf, livePages } from "../../api/client.ts";
import type { QueryOf, SourceSummary } from "../../api/types.ts";
import { count, counted, roughly } from "../../format/numbers.ts";
import { sourceName, withoutScheme } from "../../format/text.ts";
import { duration } from "../../format/time.ts";
import { Action, DialogAction } from "../../ui/action.tsx";
import { useFilters } from "../../ui/address.ts";
import { State, stateLabel } from "../../ui/badge.tsx";
import { saveFile } from "../../ui/download.ts";
import { Choice, FilterBar, SearchBox, Segments } from "../../ui/filters.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { useSettled } from "../../ui/settled.ts";
import { Empty } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { AddSource } from "./add-source.tsx";
import { useSelection } from "./selection.tsx";
import { TagFilter } from "./source-filters.tsx";

type View = Required<QueryOf<"/api/v1/overview/sources">>;

const REFRESH_MS = 10_000;
const CONDITIONS = [
  "ok",
  "failing",
  "no_feed",
  "gap",
  "stale",
  "gone",
  "waiting",
  "pending",
  "paused",
  "external",
] as const;
// A source is not called quiet before it has been silent for this many of its usual gaps.
const FULL_DRIFT = 10;

function Drift({ drift, condition }: SourceSummary) {
  if (drift === null) return <span className="muted">–</span>;
  return (
    <span className={`drift ${condition === "stale" ? "warn" : "info"}`}>
      <i>
        <i style={{ width: `${Math.min(drift / FULL_DRIFT, 1) * 100}%` }} />
      </i>
      {drift >= 100 ? ">99" : roughly(Math.round(drift * 10) / 10)}×
    </span>
  );
}

function Whereabouts({ url, tags }: SourceSummary) {
  return (
    <>
      {tags.map((tag) => (
        <Link key={tag} className="tag" href={`/sources?${new URLSearchParams({ tag })}`}>
          {tag}
        </Link>
      ))}
      {url && withoutScheme(url)}
    </>
  );
}

/** `first` is the direction of a first click. */
const COLUMNS: (Column<SourceSummary> & { by: View["sort"]; first: View["direction"] })[] = [
  {
    name: "Source",
    by: "name",
    first: "ascending",
    as: "main",
    cell: (source) => (
      <Named note={<Whereabouts {...source} />} fault={source.error}>
        <Link href={`/sources/${source.id}`}>{sourceName(source)}</Link>
      </Named>
    ),
  },
  { name: "Health", by: "condition", first: "ascending", cell: (source) => <State of={source.condition} /> },
  {
    name: "Items",
    by: "items",
    first: "descending",
    as: "number",
    cell: (source) => count(source.item_count),
  },
  {
    name: "Cadence",
    by: "gap",
    first: "ascending",
    cell: ({ gap_seconds: gap }) => (gap ? `every ${duration(gap)}` : <span className="muted">–</span>),
  },
  {
    name: "Newest item",
    by: "newest",
    first: "descending",
    cell: (source) => <Time at={source.newest_item_at} />,
  },
  { name: "Drift", by: "drift", first: "descending", cell: (source) => <Drift {...source} /> },
  {
    name: "Checked",
    by: "checked",
    first: "descending",
    cell: (source) => <Time at={source.last_checked_at} />,
  },
];

const SORTS = Object.fromEntries(COLUMNS.map(({ by, name }) => [by, `By ${name.toLowerCase()}`]));

async function exportOpml() {
  saveFile(await dataOf(client.GET("/api/v1/sources/export", { parseAs: "blob" })), "freshet.opml");
}

interface ConditionsProps {
  among: QueryOf<"/api/v1/overview/conditions">;
  value: View["condition"] | undefined;
  onChange(value: string): void;
}

function Conditions({ among, value, onChange }: ConditionsProps) {
  const { data: counts } = api.useQuery(
    "get",
    "/api/v1/overview/conditions",
    { params: { query: among } },
    { refetchInterval: REFRESH_MS, placeholderData: keepPreviousData },
  );
  const option = (label: string, total: number | undefined) => (
    <>
      {label} {total !== undefined && <small>{count(total)}</small>}
    </>
  );
  const present = CONDITIONS.filter((condition) => counts?.[condition] || condition === value);
  const options = Object.fromEntries(present.map((one) => [one, option(stateLabel(one), counts?.[one])]));
  return (
    <Segments
      label="Health"
      options={{ "": option("All", counts?.total), ...options }}
      value={value}
      onChange={onChange}
    />
  );
}

export function SourcesPage() {
  const filters = useFilters();
  const q = useSettled(filters.text("q") ?? "").trim() || undefined;
  const [condition, tag] = [filters.choice("condition", CONDITIONS), filters.text("tag")];
  const sort =
    filters.choice(
      "sort",
      COLUMNS.map(({ by }) => by),
    ) ?? "name";
  const direction = filters.choice("direction", ["descending"]) ?? "ascending";
  const query = { q, condition, tag, sort, direction } as const;
  const answer = api.useInfiniteQuery("get", "/api/v1/overview/sources", { params: { query } }, livePages(REFRESH_MS));
  const selection = useSelection({ q, condition, tag });

  const reversed = direction === "ascending" ? "descending" : "ascending";
  const columns = COLUMNS.map(
    ({ by, first, ...column }): Column<SourceSummary> => ({
      ...column,
      minor: by !== (sort === "name" ? "condition" : sort) && by !== "name",
      sort: {
        direction: by === sort ? direction : undefined,
        toggle: () => filters.set({ sort: by, direction: by === sort ? reversed : first }),
      },
    }),
  );
  const actions = (
    <>
      <Link className="button" href="/sources/tags">
        <Tags />
        Tags
      </Link>
      <Link className="button" href="/sources/imports">
        <FileUp />
        Imports
      </Link>
      <Action reads label="Export" icon={Download} run={exportOpml} />
      <Action
        label="Poll all"
        icon={RefreshCw}
        run={() => dataOf(client.POST("/api/v1/sources/refresh"))}
        done={({ count, waiting }) =>
          `Polling ${counted(count, "source")}.${waiting ? ` ${waiting} must first wait for their sites.` : ""}`
        }
      />
      <DialogAction label="Add sources" icon={Plus} look="primary">
        {() => <AddSource />}
      </DialogAction>
    </>
  );
  const empty =
    q || condition || tag ? (
      <Empty icon={SearchX} title="No sources match" />
    ) : (
      <Empty icon={Rss} title="No sources yet">
        Add one by its address, or many from an OPML file.
      </Empty>
    );
  return (
    <Page title="Sources" actions={actions}>
      <FilterBar
        box={<SearchBox label="Find a source" value={filters.text("q")} onChange={(q) => filters.set({ q })} />}
        isFiltered={Boolean(tag) || sort !== "name"}
      >
        <TagFilter />
        <div className="narrow">
          <Choice
            label="Sort by"
            options={SORTS}
            value={sort}
            onChange={(by) => filters.set({ sort: by, direction: COLUMNS.find((column) => column.by === by)?.first })}
          />
        </div>
      </FilterBar>
      <Conditions among={{ tag, q }} value={condition} onChange={(condition) => filters.set({ condition })} />
      <Card flush>
        <Paged answer={answer} empty={empty}>
          {(sources) => <Table rows={sources} columns={[...selection.columns, ...columns]} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
      {selection.bar}
      <small>Drift is how long a source had been silent when it last answered, as a multiple of its cadence.</small>
    </Page>
  );
}
