import { Plus } from "lucide-react";
import { ROLE_NAMES, useCaller } from "../../api/caller.ts";
import { api, byId, client, dataOf, PAGED } from "../../api/client.ts";
import type { ApiKey } from "../../api/types.ts";
import { OperationsPage } from "../../shell/operations-page.tsx";
import { Action, DialogAction } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";
import { type Entries, Form, Input, Options, Select } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { reveal } from "../../ui/secret.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

const keyName = ({ id, label }: ApiKey) => label ?? `Key ${id}`;

function Revoke({ of: key }: { of: ApiKey }) {
  return (
    <Action
      label="Revoke"
      look="danger"
      subject={`“${keyName(key)}” of ${key.tenant}`}
      confirm="Whatever uses this key is refused from its next request on."
      run={() => client.DELETE("/api/v1/keys/{id}", byId(key.id))}
      done="The key is revoked."
    />
  );
}

const COLUMNS: Column<ApiKey>[] = [
  {
    name: "Key",
    as: "main",
    cell: (key) => <Named note={<code>{key.prefix}…</code>}>{keyName(key)}</Named>,
  },
  { name: "Tenant", cell: ({ tenant }) => tenant },
  { name: "Role", minor: true, cell: ({ role }) => ROLE_NAMES[role] },
  { name: "Made", minor: true, cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "Last used", minor: true, cell: ({ last_used_at }) => <Time at={last_used_at} otherwise="Never" /> },
  {
    name: "Actions",
    as: "actions",
    cell: (key) => (key.revoked_at ? <State of="revoked" /> : <Revoke of={key} />),
  },
];

function KeyForm({ onDone }: { onDone(): void }) {
  const { tenant } = useCaller();
  function make({ text }: Entries) {
    const body = { label: text("label"), tenant: text("tenant"), role: text("role") as ApiKey["role"] };
    return dataOf(client.POST("/api/v1/keys", { body }));
  }
  return (
    <Form label="Make the key" submit={make} done={({ key }) => reveal("The key", key)} onDone={onDone}>
      <Input label="Label" name="label" placeholder="What it is for" />
      <div className="pair">
        <Input label="Tenant" name="tenant" defaultValue={tenant} hint="A new name makes a new tenant." />
        <Select label="Role" name="role" defaultValue="write">
          <Options of={ROLE_NAMES} />
        </Select>
      </div>
    </Form>
  );
}

export function KeysPage() {
  const { isOperator } = useCaller();
  const answer = api.useInfiniteQuery("get", "/api/v1/keys", {}, PAGED);
  const add = (
    <DialogAction label="New key" icon={Plus} look="primary">
      {(close) => <KeyForm onDone={close} />}
    </DialogAction>
  );
  return (
    <OperationsPage actions={isOperator && add}>
      <Card flush>
        <Paged answer={answer} empty={null}>
          {(keys) => <Table rows={keys} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </OperationsPage>
  );
}
