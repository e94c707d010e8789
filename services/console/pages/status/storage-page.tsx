import { api } from "../../api/client.ts";
import type { Status } from "../../api/types.ts";
import { bytes } from "../../format/numbers.ts";
import { OperationsPage } from "../../shell/operations-page.tsx";
import { Card, Facts } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";

const COLUMNS: Column<Status["disk"]["topics"][number]>[] = [
  { name: "Kept in", as: "main", cell: ({ name }) => <span className="clip">{name}</span> },
  { name: "Size", as: "number", cell: (store) => bytes(store.bytes) },
];

export function StoragePage() {
  const answer = api.useQuery("get", "/api/v1/status");
  return (
    <OperationsPage>
      <Loaded answer={answer}>
        {({ disk: { topics, database_bytes, kafka_volume: volume }, ...status }) => (
          <div className="split">
            <Card title="Disk" aside={volume && <small>{bytes(volume.free_bytes)} free on Kafka's volume</small>} flush>
              <Table
                rows={[{ name: "PostgreSQL", bytes: database_bytes }, ...topics]}
                columns={COLUMNS}
                keyOf={({ name }) => name}
              />
            </Card>
            <Card title="Connections">
              <Facts
                facts={{
                  Kafka: <code>{status.kafka_brokers}</code>,
                  Registry: <code>{status.schema_registry_url}</code>,
                  Database: <code>{status.database_url}</code>,
                  Version: status.version,
                }}
              />
            </Card>
          </div>
        )}
      </Loaded>
    </OperationsPage>
  );
}
