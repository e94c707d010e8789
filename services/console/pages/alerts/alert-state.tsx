import { byId, client, dataOf } from "../../api/client.ts";
import type { Alert } from "../../api/types.ts";
import { Action } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";
import type { Column } from "../../ui/table.tsx";

/** Null once it has been released. */
export const heldFor = (alert: Alert) => (alert.released_at ? null : alert.held_reason);

export function AlertState({ alert }: { alert: Alert }) {
  return <State of={heldFor(alert) ?? alert.delivery_status ?? "no_channel"} />;
}

export function Release({ alert }: { alert: Alert }) {
  if (!heldFor(alert) && alert.withheld.length === 0) return null;
  return (
    <Action
      label="Release"
      run={() => dataOf(client.POST("/api/v1/alerts/{id}/release", byId(alert.id)))}
      done={({ delivery_status }) => `The alert is released${delivery_status ? "" : ", but has no channel to go to"}.`}
    />
  );
}

export const RELEASE: Column<Alert> = {
  name: "Actions",
  as: "actions",
  cell: (alert) => <Release alert={alert} />,
};
