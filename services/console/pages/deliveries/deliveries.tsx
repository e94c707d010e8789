import { Send } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, byId, client, LIVE, livePages } from "../../api/client.ts";
import type { Delivery } from "../../api/types.ts";
import { count, counted } from "../../format/numbers.ts";
import { exactTime } from "../../format/time.ts";
import { Action } from "../../ui/action.tsx";
import { useFilters } from "../../ui/address.ts";
import { State } from "../../ui/badge.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { StateChoice } from "../../ui/filters.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

const STATUSES = ["pending", "retrying", "sent", "failed", "disabled", "skipped", "collapsed"] as const;

function Attempts({ id }: { id: number }) {
  const answer = api.useQuery("get", "/api/v1/deliveries/{id}", byId(id), LIVE);
  return (
    <Loaded answer={answer}>
      {({ log, next_attempt_at }) => (
        <ol className="stack">
          {log.length === 0 && <li className="muted">No attempt is on record.</li>}
          {log.map(({ number, result, status_code, duration_ms, started_at, error }) => (
            <li key={number}>
              <div className="row">
                <State of={result} />
                <span className="grow">{[status_code, `${count(duration_ms)} ms`].filter(Boolean).join(" · ")}</span>
                <small>{exactTime(started_at)}</small>
              </div>
              {error && <small className="fault">{error}</small>}
            </li>
          ))}
          {next_attempt_at && (
            <li className="muted">
              Next attempt: <Time at={next_attempt_at} />
            </li>
          )}
        </ol>
      )}
    </Loaded>
  );
}

function DeliveryActions({ id, status, attempts }: Delivery) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {status !== "pending" && (
        <Action
          label={status === "retrying" ? "Send now" : "Send again"}
          run={() => client.POST("/api/v1/deliveries/{id}/resend", byId(id))}
          done={status === "retrying" ? "It is being tried now." : "It is queued again."}
        />
      )}
      <button type="button" onClick={() => setOpen(true)}>
        {counted(attempts, "attempt")}
      </button>
      {open && (
        <Dialog title="Attempts" onClose={() => setOpen(false)}>
          <Attempts id={id} />
        </Dialog>
      )}
    </>
  );
}

const CHANNEL: Column<Delivery> = {
  name: "Channel",
  as: "main",
  cell: ({ channel_id, channel_name, last_error }) => (
    <Named fault={last_error}>
      <Link href={`/channels/${channel_id}`}>{channel_name}</Link>
    </Named>
  ),
};

const subjectColumn = (namesChannel: boolean): Column<Delivery> => ({
  name: "Message",
  as: "main",
  cell: ({ alert_id, subject, last_error, channel_name }) => (
    <Named note={namesChannel && `To ${channel_name}`} fault={last_error}>
      {alert_id ? <Link href={`/alerts/${alert_id}`}>{subject ?? `Alert ${alert_id}`}</Link> : subject}
    </Named>
  ),
});

const REST: Column<Delivery>[] = [
  { name: "State", cell: ({ status }) => <State of={status} /> },
  { name: "When", minor: true, cell: (one) => <Time at={one.next_attempt_at ?? one.sent_at ?? one.created_at} /> },
  { name: "Actions", as: "actions", cell: (delivery) => <DeliveryActions {...delivery} /> },
];

export function Deliveries({ of }: { of: { alert_id?: number; channel_id?: number } }) {
  const filters = useFilters();
  const status = filters.choice("status", STATUSES);
  const answer = api.useInfiniteQuery(
    "get",
    "/api/v1/deliveries",
    { params: { query: { ...of, status } } },
    livePages(),
  );
  const first = of.alert_id ? CHANNEL : subjectColumn(!of.channel_id);
  const choice = <StateChoice states={STATUSES} value={status} onChange={(status) => filters.set({ status })} />;
  return (
    <Card title="Deliveries" aside={!of.alert_id && choice} flush>
      <Paged
        answer={answer}
        empty={
          <Empty icon={Send} title="No deliveries">
            {of.alert_id && "Those to a channel that has been removed are not kept."}
          </Empty>
        }
      >
        {(rows) => <Table rows={rows} columns={[first, ...REST]} keyOf={({ id }) => id} />}
      </Paged>
    </Card>
  );
}
