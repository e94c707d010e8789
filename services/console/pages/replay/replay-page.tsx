import { Check, CircleCheck, SearchX, X } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api, byId, client, dataOf, PAGED } from "../../api/client.ts";
import type { Replay } from "../../api/types.ts";
import { count, counted } from "../../format/numbers.ts";
import { duration, exactTime } from "../../format/time.ts";
import { Action } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";
import { FieldDiff } from "../../ui/field-diff.tsx";
import { Card, Page, Stat } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Callout, Empty, Loaded } from "../../ui/states.tsx";
import { isRunning, replayName, replayScope } from "./replay-facts.ts";

const PROGRESS_MS = 500;

function Actions({ replay }: { replay: Replay }) {
  const [, navigate] = useLocation();
  const { id, counts, can_apply, applied_as } = replay;
  if (isRunning(replay)) {
    return (
      <Action
        label="Stop"
        icon={X}
        run={() => dataOf(client.POST("/api/v1/replays/{id}/cancel", byId(id)))}
        done={({ state }) => (state === "cancelled" ? "The replay is stopped." : "The replay had ended already.")}
      />
    );
  }
  if (applied_as !== null)
    return <Link href={`/operations/replays/${applied_as}`}>Applied as replay {applied_as}</Link>;
  if (!can_apply || !counts) return null;
  const changes = counts.added + counts.changed + counts.withdrawn + counts.deferred;
  return (
    <Action
      label="Apply"
      icon={Check}
      look="primary"
      subject={`preview ${id}`}
      confirm={`This makes the ${counted(changes, "change")} of this preview and no others, and sends no alerts.`}
      run={() => dataOf(client.POST("/api/v1/replays/{id}/apply", byId(id)))}
      onDone={(started) => navigate(`/operations/replays/${started.id}`)}
    />
  );
}

function NoDifferences({ replay: { snapshots, unreadable, counts } }: { replay: Replay }) {
  if (snapshots <= unreadable) {
    return (
      <Empty icon={SearchX} title="Nothing was compared">
        This range holds no snapshot that can be read.
      </Empty>
    );
  }
  const isAllRight =
    counts && unreadable + counts.deferred + counts.ambiguous + counts.orphaned === 0 && !counts.not_previewed;
  return (
    <Empty icon={CircleCheck} title={isAllRight ? "Every item compared is already right" : "It changes no item"} />
  );
}

function Differences({ replay }: { replay: Replay }) {
  const answer = api.useInfiniteQuery("get", "/api/v1/replays/{id}/differences", byId(replay.id), PAGED);
  return (
    <Card title="Differences" flush>
      <Paged answer={answer} empty={<NoDifferences replay={replay} />}>
        {(differences) => (
          <ul className="list blocks">
            {differences.map(({ action, source_id, external_id, item_id, fields }) => (
              <li key={`${source_id}:${external_id}`}>
                <div className="row">
                  <State of={action} />
                  <span className="name grow clip">
                    {item_id ? <Link href={`/items/${item_id}`}>{external_id}</Link> : external_id}
                  </span>
                </div>
                <FieldDiff changes={fields} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function Outcome({ replay }: { replay: Replay }) {
  const { counts, seconds_left, aged_out_before, unreadable } = replay;
  const label = (done: string, planned: string) => (replay.apply ? done : planned);
  return (
    <>
      {replay.error && <Callout>{replay.error}</Callout>}
      {aged_out_before && (
        <Callout tone="warn">Snapshots from before {exactTime(aged_out_before)} have aged out.</Callout>
      )}
      {counts?.not_previewed ? (
        <Callout tone="warn">
          It leaves alone {counted(counts.not_previewed, "difference")} that the preview did not show. Make a new
          preview to see what is left.
        </Callout>
      ) : null}
      {isRunning(replay) && (
        <Card title="Progress" aside={seconds_left !== null && <small>About {duration(seconds_left)} left</small>}>
          <progress aria-label="Progress" value={replay.progress} />
        </Card>
      )}
      <div className="stats">
        <Stat
          label="Snapshots read"
          value={count(replay.snapshots)}
          note={unreadable > 0 && `${count(unreadable)} unreadable`}
        />
        {counts && (
          <>
            <Stat
              label={label("Added", "To add")}
              value={count(counts.added)}
              note={counts.deferred > 0 && `${count(counts.deferred)} left to a fresh poll`}
            />
            <Stat
              label={label("Changed", "To change")}
              value={count(counts.changed)}
              note={counts.ambiguous > 0 && `${count(counts.ambiguous)} with a shared or unsteady id left alone`}
            />
            <Stat
              label={label("Withdrawn", "To withdraw")}
              value={count(counts.withdrawn)}
              note={counts.orphaned > 0 && `${count(counts.orphaned)} more with pruning`}
            />
            <Stat label="Already right" value={count(counts.unchanged)} />
          </>
        )}
      </div>
      {counts && <Differences replay={replay} />}
    </>
  );
}

export function ReplayPage({ id }: { id: number }) {
  const answer = api.useQuery("get", "/api/v1/replays/{id}", byId(id), {
    refetchInterval: ({ state: { data } }) => data !== undefined && isRunning(data) && PROGRESS_MS,
  });
  const replay = answer.data;
  const about = replay && (
    <>
      <State of={replay.state} />
      <span>{replayScope(replay)}</span>
    </>
  );
  return (
    <Page
      title={replay ? replayName(replay) : "Replay"}
      back={["Replays", "/operations/replays"]}
      about={about}
      actions={replay && <Actions replay={replay} />}
    >
      <Loaded answer={answer}>{(replay) => <Outcome replay={replay} />}</Loaded>
    </Page>
  );
}
