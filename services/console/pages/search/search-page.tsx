import { Layers, ListFilter, Newspaper, Pause, Play, SearchX } from "lucide-react";
import { Link } from "wouter";
import { useChanges } from "../../api/changes.ts";
import { api, PAGED, queries, statusOf } from "../../api/client.ts";
import { addressQuery, listed, useFilters } from "../../ui/address.ts";
import { Choice, FilterBar, SearchBox } from "../../ui/filters.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { useSettled } from "../../ui/settled.ts";
import { Empty } from "../../ui/states.tsx";
import { ItemList } from "../items/item-list.tsx";
import { KIND_NAMES, KINDS } from "../items/kinds.ts";
import { Warnings } from "../rules/warnings.tsx";
import { SourceFilter, TagFilter } from "../sources/source-filters.tsx";
import { FoldSwitch } from "../stories/fold.tsx";
import { TrendCard } from "../trends/trend-card.tsx";
import { PeriodFilter, usePeriod } from "./period.tsx";

const ORDERS = { "": "As arrived", published: "As published" };
const FORMS = { "": "Exact words", all: "All word forms" };

export function SearchPage() {
  const filters = useFilters();
  const paused = filters.text("paused") !== undefined;
  const typed = filters.text("q")?.trim() ?? "";
  const q = useSettled(typed);
  const [kind, source, tag] = [filters.choice("kind", KINDS), filters.id("source"), filters.text("tag")];
  const period = filters.text("period");
  const order = filters.choice("order", ["published"]);
  const forms = filters.choice("forms", ["all"]);
  const search = {
    q,
    word_forms: forms && "true",
    kind: listed(kind),
    source_id: listed(source),
    tag: listed(tag),
    ...usePeriod(),
  };
  const query = { ...search, order: order ?? ("arrived" as const) };
  const answer = api.useInfiniteQuery(
    "get",
    "/api/v1/items",
    { params: { query } },
    { ...PAGED, refetchOnWindowFocus: false, refetchOnMount: !paused },
  );
  // A list that a person has paged into would move under their eyes.
  const isPagedInto = (answer.data?.pages.length ?? 0) > 1 || answer.isFetchingNextPage;
  const isHeld = paused || isPagedInto;
  const isLive = !isHeld && statusOf(answer.error) !== 400;
  const connected = useChanges(isLive, async () => {
    // A request that is under way began before the stream did, and may lack what came in between.
    if (answer.isFetching) await answer.refetch({ cancelRefetch: false });
    await answer.refetch();
  });
  function resume() {
    filters.set({ paused: "" });
    if (isPagedInto) void queries.resetQueries({ queryKey: ["get", "/api/v1/items"] });
  }
  const [tone, liveness] = !isLive ? ["plain", "Paused"] : connected ? ["good", "Live"] : ["warn", "Reconnecting"];

  const actions = (
    <>
      <span className={`badge state ${tone}`}>{liveness}</span>
      <button type="button" onClick={isHeld ? resume : () => filters.set({ paused: "1" })}>
        {isHeld ? <Play /> : <Pause />}
        {isHeld ? "Resume" : "Pause"}
      </button>
      <Link className="button" href="/items/stories">
        <Layers />
        Stories
      </Link>
      {typed && (
        <Link className="button" href={`/rules/new?${addressQuery({ query: typed, forms, kind, source, tag })}`}>
          <ListFilter />
          Make a rule of this
        </Link>
      )}
    </>
  );
  const empty =
    q || kind || source || tag || period ? (
      <Empty icon={SearchX} title="No items match">
        Words match whole. End one with * to let it go on.
      </Empty>
    ) : (
      <Empty icon={Newspaper} title="No items yet">
        They appear here as soon as a <Link href="/sources">source</Link> has been read.
      </Empty>
    );
  const box = (
    <SearchBox
      label="Search items"
      placeholder={'Search, as in: flood* OR "storm surge"'}
      value={filters.text("q")}
      onChange={(q) => filters.set({ q })}
    />
  );
  return (
    <Page title="Items" actions={actions}>
      <FilterBar box={box} isFiltered={Boolean(kind || source || tag || period || forms)}>
        <SourceFilter />
        <TagFilter />
        <Choice
          label="Kind"
          options={{ "": "Any kind", ...KIND_NAMES }}
          value={kind}
          onChange={(kind) => filters.set({ kind })}
        />
        <PeriodFilter />
        {q && <Choice label="Words" options={FORMS} value={forms} onChange={(forms) => filters.set({ forms })} />}
        <Choice label="Order" options={ORDERS} value={order} onChange={(order) => filters.set({ order })} />
        <FoldSwitch />
      </FilterBar>
      <Warnings of={answer.data?.pages[0]?.warnings} />
      {q && <TrendCard search={search} usualStep={period === "year" ? "week" : "day"} />}
      <Card flush>
        <Paged answer={answer} empty={empty}>
          {(items) => <ItemList items={items} />}
        </Paged>
      </Card>
    </Page>
  );
}
