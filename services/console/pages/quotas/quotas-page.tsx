import { Pencil } from "lucide-react";
import { useCaller } from "../../api/caller.ts";
import { api, client, LIVE } from "../../api/client.ts";
import type { Quotas } from "../../api/types.ts";
import { count } from "../../format/numbers.ts";
import { OperationsPage } from "../../shell/operations-page.tsx";
import { DialogAction } from "../../ui/action.tsx";
import { useFilters } from "../../ui/address.ts";
import { useEdit } from "../../ui/edit.ts";
import { Choice } from "../../ui/filters.tsx";
import { type Entries, Form, Input } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";

type Quota = Quotas["data"][number];

const PATH = "/api/v1/quotas";
/** No tenant can have this name. */
const EVERY_TENANT = "*";
const NAMES: Record<Quota["name"], string> = {
  sources: "Sources",
  rules: "Rules",
  rule_size: "Characters in rules",
  channels: "Channels",
  streams: "Open event streams",
  requests: "Requests under way",
};
const ORIGINS = { tenant: "Set for this tenant", all: "Set for every tenant" };

const about = (tenant: string | null) => ({ params: { query: tenant === null ? { all: "true" } : { tenant } } });

const QUOTA: Column<Quota> = {
  name: "Quota",
  as: "main",
  cell: ({ name, set_for }) => <Named note={set_for && ORIGINS[set_for]}>{NAMES[name]}</Named>,
};
const USED: Column<Quota> = { name: "In use", as: "number", cell: ({ used }) => count(used ?? 0) };
const LIMIT: Column<Quota> = { name: "Limit", as: "number", cell: ({ limit }) => count(limit) };

/** The limits that were set at this level, and null for those that it inherits. */
const ownLimits = ({ tenant, data }: Quotas) =>
  Object.fromEntries(
    data.map(({ name, limit, set_for }) => [name, set_for === (tenant ? "tenant" : "all") ? limit : null]),
  );

function QuotaForm({ quotas, onSaved }: { quotas: Quotas; onSaved(): void }) {
  const { tenant, data } = quotas;
  const { opened, saveChanges } = useEdit(ownLimits(quotas));
  function save({ number }: Entries) {
    const typed = Object.fromEntries(data.map(({ name }) => [name, number(`limits.${name}`) ?? null]));
    return saveChanges(typed, ({ expected, ...limits }) =>
      client.PATCH(PATH, { body: { tenant: tenant ?? undefined, limits: limits as typeof typed, expected } }),
    );
  }
  return (
    <Form label="Save" submit={save} done="The quotas are saved." onDone={onSaved}>
      <p className="muted">
        These are for {tenant ? `the tenant “${tenant}”` : "every tenant that has none of its own"}. Leave one blank for
        the usual limit.
      </p>
      <div className="pair">
        {data.map(({ name, limit }) => (
          <Input
            key={name}
            label={NAMES[name]}
            name={`limits.${name}`}
            type="number"
            min={0}
            defaultValue={opened[name] ?? ""}
            placeholder={opened[name] === null ? count(limit) : undefined}
          />
        ))}
      </div>
    </Form>
  );
}

/** A tenant is made with its first key, so the keys name them. */
function TenantChoice({ value, onChange }: { value: string; onChange(tenant: string): void }) {
  const keys = api.useQuery("get", "/api/v1/keys", { params: { query: { limit: 1000 } } }).data?.data ?? [];
  const tenants = [value, ...keys.map(({ tenant }) => tenant)].sort().map((tenant) => [tenant, tenant]);
  const options = { ...Object.fromEntries(tenants), [EVERY_TENANT]: "Every tenant" };
  return <Choice label="Tenant" options={options} value={value} onChange={onChange} />;
}

export function QuotasPage() {
  const caller = useCaller();
  const filters = useFilters();
  const tenant = filters.text("tenant") ?? caller.tenant;
  const answer = api.useQuery("get", PATH, about(tenant === EVERY_TENANT ? null : tenant), LIVE);
  const quotas = answer.data;
  const edit = caller.isOperator && quotas && (
    <DialogAction label="Edit quotas" icon={Pencil} look="primary">
      {(close) => <QuotaForm quotas={quotas} onSaved={close} />}
    </DialogAction>
  );
  const aside = caller.isOperator ? (
    <TenantChoice value={tenant} onChange={(tenant) => filters.set({ tenant })} />
  ) : (
    <small>The operator can change these.</small>
  );
  return (
    <OperationsPage actions={edit}>
      <Card title="What a tenant may have" aside={aside} flush>
        <Loaded answer={answer}>
          {({ tenant, data }) => (
            <Table rows={data} columns={tenant ? [QUOTA, USED, LIMIT] : [QUOTA, LIMIT]} keyOf={({ name }) => name} />
          )}
        </Loaded>
      </Card>
    </OperationsPage>
  );
}
