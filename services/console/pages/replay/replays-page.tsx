import { History, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { useCaller } from "../../api/caller.ts";
import { api, client, dataOf, livePages } from "../../api/client.ts";
import type { Replay } from "../../api/types.ts";
import { count } from "../../format/numbers.ts";
import { OperationsPage } from "../../shell/operations-page.tsx";
import { DialogAction } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";
import { Check, type Entries, Form, Input, toggled } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { SourcePicker } from "../sources/source-picker.tsx";
import { isRunning, replayName, replayScope } from "./replay-facts.ts";

function outcome(replay: Replay) {
  if (isRunning(replay)) return <progress aria-label="Progress" value={replay.progress} />;
  const { counts, apply } = replay;
  if (!counts) return null;
  const [added, changed, withdrawn] = [counts.added, counts.changed, counts.withdrawn].map(count);
  return apply
    ? `${added} added, ${changed} changed, ${withdrawn} withdrawn`
    : `${added} to add, ${changed} to change, ${withdrawn} to withdraw`;
}

const COLUMNS: Column<Replay>[] = [
  {
    name: "Replay",
    as: "main",
    cell: (replay) => (
      <Named note={replayScope(replay)} fault={replay.error}>
        <Link href={`/operations/replays/${replay.id}`}>{replayName(replay)}</Link>
      </Named>
    ),
  },
  { name: "Outcome", minor: true, cell: outcome },
  { name: "Started", minor: true, cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "State", cell: ({ state }) => <State of={state} /> },
];

/** Without it, a browser takes years of six digits, which it then cannot read. */
const LAST_TIME = "9999-12-30T23:59";

function ReplayForm() {
  const [, navigate] = useLocation();
  const { isOperator } = useCaller();
  const [sources, setSources] = useState<number[]>([]);
  function start({ text, checked }: Entries) {
    const [since, until] = [text("since"), text("until")].map((typed) => typed && new Date(typed).toISOString());
    const body = {
      since,
      until,
      prune: checked("prune"),
      every_tenant: checked("every_tenant"),
      source_ids: sources.length > 0 ? sources : undefined,
    };
    return dataOf(client.POST("/api/v1/replays", { body }));
  }
  return (
    <Form label="Preview" submit={start} onDone={({ id }) => navigate(`/operations/replays/${id}`)}>
      <p className="muted">
        You see what would change before anything does. With nothing chosen, it covers every stored snapshot of every
        feed.
      </p>
      <SourcePicker chosen={sources} onToggle={(id) => setSources(toggled(sources, id))} />
      <div className="pair">
        <Input label="Snapshots since" name="since" type="datetime-local" max={LAST_TIME} />
        <Input label="Until" name="until" type="datetime-local" max={LAST_TIME} />
      </div>
      <Check label="Withdraw items that these snapshots no longer produce" name="prune" />
      {isOperator && <Check label="Cover every tenant's feeds" name="every_tenant" />}
    </Form>
  );
}

export function ReplaysPage() {
  const answer = api.useInfiniteQuery("get", "/api/v1/replays", {}, livePages());
  const add = (
    <DialogAction label="New replay" icon={Plus} look="primary">
      {() => <ReplayForm />}
    </DialogAction>
  );
  const empty = (
    <Empty icon={History} title="No replays yet">
      A replay runs stored snapshots through today's normalizer to repair items. It sends no alerts.
    </Empty>
  );
  return (
    <OperationsPage actions={add}>
      <Card flush>
        <Paged answer={answer} empty={empty}>
          {(replays) => <Table rows={replays} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </OperationsPage>
  );
}
