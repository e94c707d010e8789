import { Check, FileText, Pause } from "lucide-react";
import { Link } from "wouter";
import { api, byId, client, livePages, PAGED } from "../../api/client.ts";
import type { Import, ImportItem } from "../../api/types.ts";
import { count, counted } from "../../format/numbers.ts";
import { withoutScheme } from "../../format/text.ts";
import { Action } from "../../ui/action.tsx";
import { useFilters } from "../../ui/address.ts";
import { State } from "../../ui/badge.tsx";
import { StateChoice } from "../../ui/filters.tsx";
import { Card, Page, Stat } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Callout, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";

const PROGRESS_MS = 500;
const STATUSES = ["new", "existing", "duplicate", "invalid", "imported", "failed"] as const;

const isUnderWay = (upload: Import | undefined) => ["uploaded", "parsing", "importing"].includes(upload?.status ?? "");

const COLUMNS: Column<ImportItem>[] = [
  {
    name: "Source",
    as: "main",
    cell: ({ title, url, error, note, source_id }) => (
      <Named note={title && withoutScheme(url)} fault={error ?? note}>
        {source_id ? <Link href={`/sources/${source_id}`}>{title ?? url}</Link> : (title ?? url)}
      </Named>
    ),
  },
  { name: "Tags", minor: true, cell: ({ tags }) => <span className="clip brief">{tags.join(", ")}</span> },
  { name: "State", cell: ({ status }) => <State of={status} /> },
];

function Contents({ upload }: { upload: Import }) {
  const filters = useFilters();
  const status = filters.choice("status", STATUSES);
  const params = { path: { id: upload.id }, query: { status } };
  const answer = api.useInfiniteQuery(
    "get",
    "/api/v1/imports/{id}/items",
    { params },
    isUnderWay(upload) ? livePages() : PAGED,
  );
  return (
    <Card
      title="In the file"
      aside={<StateChoice states={STATUSES} value={status} onChange={(status) => filters.set({ status })} />}
      flush
    >
      <Paged answer={answer} empty={<Empty icon={FileText} title="None" />}>
        {(rows) => <Table rows={rows} columns={COLUMNS} keyOf={({ position }) => position} />}
      </Paged>
    </Card>
  );
}

function Progress({ upload }: { upload: Import }) {
  const { status, new_items, imported_items, failed_items, error } = upload;
  if (error) return <Callout>{error}</Callout>;
  if (status === "importing")
    return <progress aria-label="Importing" max={new_items} value={imported_items + failed_items} />;
  if (status !== "completed") return <Callout tone="info">This is a preview. Nothing has been added yet.</Callout>;
  return (
    <Callout tone={failed_items > 0 ? "warn" : "good"}>
      Added {counted(imported_items, "source")}.{failed_items > 0 && ` ${count(failed_items)} could not be added.`}
    </Callout>
  );
}

export function ImportPage({ id }: { id: number }) {
  const answer = api.useQuery("get", "/api/v1/imports/{id}", byId(id), {
    refetchInterval: ({ state }) => isUnderWay(state.data) && PROGRESS_MS,
  });
  const { status, new_items = 0 } = answer.data ?? {};
  const confirm = (state: "active" | "paused") =>
    client.POST("/api/v1/imports/{id}/confirm", { params: { path: { id }, query: { state } } });
  const actions =
    status === "preview_ready" && new_items > 0 ? (
      <>
        <Action label="Add them paused" icon={Pause} run={() => confirm("paused")} />
        <Action
          label={`Add ${counted(new_items, "source")}`}
          icon={Check}
          look="primary"
          run={() => confirm("active")}
        />
      </>
    ) : (
      status === "completed" && (
        <Link className="button primary" href="/items">
          Watch the items arrive
        </Link>
      )
    );
  return (
    <Page title="Import" back={["Sources", "/sources"]} actions={actions}>
      <Loaded answer={answer}>
        {(upload) => (
          <>
            <Progress upload={upload} />
            {upload.noted_items > 0 && (
              <Callout tone="warn">
                {counted(upload.noted_items, "source")} had settings in another reader that are changed or dropped. Each
                says which, below.
              </Callout>
            )}
            <div className="stats">
              <Stat label="New" value={count(upload.new_items)} />
              <Stat label="Already followed" value={count(upload.existing_items)} />
              <Stat label="Listed twice" value={count(upload.duplicate_items)} />
              <Stat label="Invalid" value={count(upload.invalid_items)} />
            </div>
            <Contents key={upload.status} upload={upload} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
