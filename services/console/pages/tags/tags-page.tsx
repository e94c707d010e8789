import { Pencil, Tags } from "lucide-react";
import { Link } from "wouter";
import { api, client, dataOf } from "../../api/client.ts";
import type { Tag } from "../../api/types.ts";
import { count, counted } from "../../format/numbers.ts";
import { DialogAction } from "../../ui/action.tsx";
import { Check, type Entries, Form, Input } from "../../ui/form.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { SaveSnapshot } from "../served-feeds/save-snapshot.tsx";

function Rename({ from, onSaved }: { from: string; onSaved(): void }) {
  const save = ({ exact, checked }: Entries) =>
    dataOf(client.POST("/api/v1/tags/rename", { body: { from, to: exact("to"), merge: checked("merge") } }));
  return (
    <Form
      label="Save"
      submit={save}
      done={({ sources, rules }) => `Renamed it on ${counted(sources, "source")} and in ${counted(rules, "rule")}.`}
      onDone={onSaved}
    >
      <Input label="Name" name="to" defaultValue={from} hint="The rules that use the tag follow." required />
      <Check label="Merge it with a tag that has this name already" name="merge" />
    </Form>
  );
}

const COLUMNS: Column<Tag>[] = [
  {
    name: "Tag",
    as: "main",
    cell: ({ name }) => (
      <Named>
        <Link href={`/sources?${new URLSearchParams({ tag: name })}`}>{name}</Link>
      </Named>
    ),
  },
  { name: "Sources", as: "number", cell: (tag) => count(tag.sources) },
  { name: "Rules", as: "number", cell: (tag) => count(tag.rules) },
  {
    name: "Actions",
    as: "actions",
    cell: ({ name }) => (
      <>
        <SaveSnapshot of={{ tag: name }} />
        <DialogAction label="Rename" icon={Pencil}>
          {(close) => <Rename from={name} onSaved={close} />}
        </DialogAction>
      </>
    ),
  },
];

export function TagsPage() {
  return (
    <Page title="Tags" back={["Sources", "/sources"]}>
      <Card flush>
        <Loaded answer={api.useQuery("get", "/api/v1/tags")}>
          {({ data }) =>
            data.length > 0 ? (
              <Table rows={data} columns={COLUMNS} keyOf={({ name }) => name} />
            ) : (
              <Empty icon={Tags} title="No tags yet">
                Select sources in their list, and edit them to add one.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
