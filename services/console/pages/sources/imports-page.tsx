import { FileUp } from "lucide-react";
import { Link } from "wouter";
import { api, livePages } from "../../api/client.ts";
import type { Import } from "../../api/types.ts";
import { count } from "../../format/numbers.ts";
import { State } from "../../ui/badge.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

const COLUMNS: Column<Import>[] = [
  {
    name: "Import",
    as: "main",
    cell: ({ id, total_items, imported_items, error }) => (
      <Named note={`${count(imported_items)} of ${count(total_items)} added`} fault={error}>
        <Link href={`/sources/imports/${id}`}>Import {id}</Link>
      </Named>
    ),
  },
  { name: "Uploaded", minor: true, cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "State", cell: ({ status }) => <State of={status} /> },
];

export function ImportsPage() {
  const answer = api.useInfiniteQuery("get", "/api/v1/imports", {}, livePages());
  const empty = (
    <Empty icon={FileUp} title="No imports in the last week">
      To start one, give an OPML file to “Add sources”.
    </Empty>
  );
  return (
    <Page title="Imports" back={["Sources", "/sources"]}>
      <Card flush>
        <Paged answer={answer} empty={empty}>
          {(imports) => <Table rows={imports} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
