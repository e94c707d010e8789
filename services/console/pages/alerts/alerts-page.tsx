import { Bell, Inbox } from "lucide-react";
import { Link } from "wouter";
import { api, byId, livePages } from "../../api/client.ts";
import type { Alert } from "../../api/types.ts";
import { itemName } from "../../format/text.ts";
import { useFilters } from "../../ui/address.ts";
import { Chip, Segments } from "../../ui/filters.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Deliveries } from "../deliveries/deliveries.tsx";
import { Notices } from "../notices/notices.tsx";
import { SourceFilter } from "../sources/source-filters.tsx";
import { FoldControls, type Folded, FoldSwitch, useFolded } from "../stories/fold.tsx";
import { AlertState, RELEASE } from "./alert-state.tsx";
import { alsoIn } from "./repeats.tsx";

const VIEWS = { "": "Raised", held: "Held back", deliveries: "Deliveries", notices: "Notices" };

const COLUMNS: Column<Folded<Alert>>[] = [
  {
    name: "Item",
    as: "main",
    cell: ({ id, item, is_edit, fold, isUnder, also_in_sources }) => (
      <div className={isUnder ? "under" : undefined}>
        <Named note={[item.source_title, alsoIn(also_in_sources), is_edit && "edited"].filter(Boolean).join(" · ")}>
          <Link href={`/alerts/${id}`}>{itemName(item)}</Link>
        </Named>
        {fold && <FoldControls fold={fold} />}
      </div>
    ),
  },
  {
    name: "Rules",
    minor: true,
    cell: ({ matches }) => (
      <div className="brief">
        <span className="clip">{matches.map(({ name }) => name).join(", ")}</span>
        <small className="clip">{[...new Set(matches.flatMap(({ words }) => words))].join(", ")}</small>
      </div>
    ),
  },
  { name: "Raised", minor: true, cell: ({ created_at }) => <Time at={created_at} /> },
  {
    name: "State",
    cell: (alert) => (
      <>
        <AlertState alert={alert} />
        <small className="instead">
          <Time at={alert.created_at} />
        </small>
      </>
    ),
  },
];

function RuleName({ id }: { id: number }) {
  return api.useQuery("get", "/api/v1/rules/{id}", byId(id)).data?.name ?? `Rule ${id}`;
}

function AlertTable({ alerts, held }: { alerts: Alert[]; held: boolean }) {
  const rows = useFolded(alerts, ({ item }) => item.story_id);
  return <Table rows={rows} columns={held ? [...COLUMNS, RELEASE] : COLUMNS} keyOf={({ id }) => id} />;
}

function Alerts({ held, rule, item, source }: { held: boolean; rule?: number; item?: number; source?: number }) {
  const query = { held: String(held), rule_id: rule, item_id: item, source_id: source };
  const answer = api.useInfiniteQuery("get", "/api/v1/alerts", { params: { query } }, livePages());
  const empty = held ? (
    <Empty icon={Inbox} title="Nothing is held back">
      A match is held back when it repeats an article or a story, or is old news.
    </Empty>
  ) : (
    <Empty icon={Bell} title="No alerts yet">
      A <Link href="/rules">rule</Link> raises one for each new item that it matches. What a source had before it was
      added raises none.
    </Empty>
  );
  return (
    <Paged answer={answer} empty={empty}>
      {(alerts) => <AlertTable alerts={alerts} held={held} />}
    </Paged>
  );
}

export function AlertsPage() {
  const filters = useFilters();
  const view = filters.choice("view", ["held", "deliveries", "notices"]);
  const [rule, item, source] = ["rule", "item", "source"].map(filters.id);
  const listsAlerts = view === undefined || view === "held";
  return (
    <Page title="Alerts">
      <div className="row">
        <Segments label="View" options={VIEWS} value={view} onChange={(view) => filters.set({ view })} />
        {view !== "deliveries" && <SourceFilter />}
        {listsAlerts && rule && (
          <Chip onRemove={() => filters.set({ rule: "" })}>
            <RuleName id={rule} />
          </Chip>
        )}
        {listsAlerts && item && <Chip onRemove={() => filters.set({ item: "" })}>Item {item}</Chip>}
        {listsAlerts && <FoldSwitch />}
      </div>
      {view === "deliveries" ? (
        <Deliveries of={{}} />
      ) : (
        <Card flush>
          {listsAlerts ? (
            <Alerts key={view} held={view === "held"} rule={rule} item={item} source={source} />
          ) : (
            <Notices source={source} />
          )}
        </Card>
      )}
    </Page>
  );
}
