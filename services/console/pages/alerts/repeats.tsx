import { Link } from "wouter";
import { api, livePages } from "../../api/client.ts";
import type { Alert } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";
import { itemName } from "../../format/text.ts";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { AlertState, RELEASE } from "./alert-state.tsx";

const COLUMNS: Column<Alert>[] = [
  {
    name: "Item",
    as: "main",
    cell: ({ id, item }) => (
      <Named note={item.source_title}>
        <Link href={`/alerts/${id}`}>{itemName(item)}</Link>
      </Named>
    ),
  },
  { name: "Came", minor: true, cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "State", cell: (alert) => <AlertState alert={alert} /> },
  RELEASE,
];

export const alsoIn = (sources: number) => sources > 0 && `also in ${counted(sources, "source")}`;

/** The copies and later reports that are kept under an alert. */
export function Repeats({ alert }: { alert: Alert }) {
  const answer = api.useInfiniteQuery("get", "/api/v1/alerts", { params: { query: { under: alert.id } } }, livePages());
  const title = alert.also_in_sources > 0 ? `Also in ${counted(alert.also_in_sources, "source")}` : "Later reports";
  return (
    <Card title={title} flush>
      <Paged answer={answer} empty={null}>
        {(alerts) => <Table rows={alerts} columns={COLUMNS} keyOf={({ id }) => id} />}
      </Paged>
    </Card>
  );
}
