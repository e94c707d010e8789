import { Eraser, List, Pause, Pencil, Play, RefreshCw, Trash2 } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api, byId, client, dataOf, LIVE } from "../../api/client.ts";
import type { Source } from "../../api/types.ts";
import { count, counted, roughly } from "../../format/numbers.ts";
import { sourceName } from "../../format/text.ts";
import { duration, exactTime, relativeTime } from "../../format/time.ts";
import { Action, DialogAction } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";
import { OutsideLink } from "../../ui/outside-link.tsx";
import { Card, Facts, Page, Stat } from "../../ui/page.tsx";
import { Callout, Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { PagesCard } from "../articles/pages-card.tsx";
import { Teasers } from "../articles/teasers.tsx";
import { FirstRuleHint } from "../rules/first-rule-hint.tsx";
import { SaveSnapshot } from "../served-feeds/save-snapshot.tsx";
import { ChangeList } from "./change-list.tsx";
import { FetchLog } from "./fetch-log.tsx";
import { SourceForm } from "./source-form.tsx";
import { SourceItems } from "./source-items.tsx";

const STARTING_REFRESH_MS = 500;

const pace = (perDay: number) =>
  perDay >= 0.5 || perDay === 0 ? `about ${roughly(perDay)} a day` : `about one every ${duration(86_400 / perDay)}`;

function Actions({ source }: { source: Source }) {
  const [, navigate] = useLocation();
  const it = byId(source.id);
  const { url } = source;
  const subject = `“${sourceName(source)}”`;
  const isStopped = source.state === "paused" || source.health === "gone";
  return (
    <>
      {source.type === "feed" && !isStopped && (
        <Action
          label="Poll now"
          icon={RefreshCw}
          run={() => dataOf(client.POST("/api/v1/sources/{id}/refresh", it))}
          done={({ waiting_until }) =>
            waiting_until
              ? `Its site has asked for a wait, so it will be polled ${relativeTime(Date.parse(waiting_until), Date.now())}.`
              : "A poll is on its way."
          }
        />
      )}
      {isStopped ? (
        <Action
          label="Resume"
          icon={Play}
          run={() => client.POST("/api/v1/sources/{id}/resume", it)}
          done="The source is active again."
        />
      ) : (
        <Action
          label="Pause"
          icon={Pause}
          run={() => client.POST("/api/v1/sources/{id}/pause", it)}
          done="The source is paused."
        />
      )}
      {url && (source.reader || source.health === "no_feed") && (
        <DialogAction label="Choose list" icon={List}>
          {(close) => <ChangeList source={{ ...source, url }} onSaved={close} />}
        </DialogAction>
      )}
      <DialogAction label="Edit" icon={Pencil}>
        {(close) => <SourceForm source={source} onSaved={close} />}
      </DialogAction>
      <Action
        label="Remove"
        icon={Trash2}
        look="danger"
        subject={subject}
        confirm="It is no longer polled, and its secrets are deleted. Its items leave Items and search, and come back if you add the source again."
        run={() => client.DELETE("/api/v1/sources/{id}", it)}
        onDone={() => navigate("/sources")}
        done="The source is removed."
      />
      <Action
        label="Erase"
        icon={Eraser}
        look="danger"
        subject={subject}
        confirm="The source is deleted with all of its items and alerts. This cannot be undone."
        run={() => dataOf(client.POST("/api/v1/sources/{id}/erase", it))}
        onDone={() => navigate("/sources")}
        done={({ items }) => `The source is erased, with ${counted(items, "item")}.`}
      />
    </>
  );
}

function Figures({ source }: { source: Source }) {
  const { avg_items_per_day: perDay, poll_interval_seconds: interval } = source;
  return (
    <div className="stats">
      <Stat
        href={`/items?source=${source.id}`}
        label="Items"
        value={count(source.item_count)}
        note={perDay !== null && pace(perDay)}
      />
      <Stat
        label="Newest item"
        value={<Time at={source.newest_item_at} />}
        note={source.newest_item_at && exactTime(source.newest_item_at)}
      />
      {interval !== null && (
        <>
          <Stat
            label="Polled every"
            value={duration(interval)}
            note={source.interval_seconds ? "fixed" : "adapts to the source"}
          />
          <Stat
            label="Last checked"
            value={<Time at={source.last_checked_at} />}
            note={
              source.next_check_at && (
                <>
                  next: <Time at={source.next_check_at} />
                </>
              )
            }
          />
        </>
      )}
    </div>
  );
}

function Details({ source }: { source: Source }) {
  const { push, tags } = source;
  const tagLinks = tags.map((tag) => (
    <Link key={tag} className="badge info" href={`/items?${new URLSearchParams({ tag })}`}>
      {tag}
    </Link>
  ));
  return (
    <Card title="Details" aside={<SaveSnapshot of={{ source: source.id }} />}>
      <Facts
        facts={{
          Site: source.site_url && <OutsideLink href={source.site_url} />,
          Format: source.type === "external" ? "Written by a producer" : source.format,
          List: source.reader?.items && <code className="clip">{source.reader.items}</code>,
          Tags: tags.length > 0 && <span className="row">{tagLinks}</span>,
          "Answers in": source.avg_response_ms !== null && `${count(source.avg_response_ms)} ms`,
          Push: push && (push.error ?? (push.active ? "Subscribed to its hub" : "It has a hub, but no subscription")),
          Credentials: [source.has_basic_auth && "User and password", ...source.header_names]
            .filter(Boolean)
            .join(", "),
          Added: exactTime(source.created_at),
          Id: source.id,
        }}
      />
    </Card>
  );
}

export function SourcePage({ id }: { id: number }) {
  const answer = api.useQuery("get", "/api/v1/sources/{id}", byId(id), {
    refetchInterval: ({ state: { data } }) =>
      data?.health === "pending" && data.state === "active" ? STARTING_REFRESH_MS : LIVE.refetchInterval,
  });
  const source = answer.data;
  const about = source && (
    <>
      <State of={source.state === "paused" ? "paused" : (source.health ?? "external")} />
      {source.url && <OutsideLink href={source.url} />}
    </>
  );
  return (
    <Page
      title={source ? sourceName(source) : "Source"}
      back={["Sources", "/sources"]}
      about={about}
      actions={source && <Actions source={source} />}
    >
      <Loaded answer={answer}>
        {(source) => (
          <>
            {source.last_error && <Callout tone={source.health === "ok" ? "warn" : "bad"}>{source.last_error}</Callout>}
            {source.waiting_until && (
              <Callout tone="warn">
                <span>
                  Its site has asked for a wait (HTTP 429), which ends <Time at={source.waiting_until} />.
                </span>
              </Callout>
            )}
            {source.warnings
              .filter((warning) => warning !== source.last_error)
              .map((warning) => (
                <Callout key={warning} tone="warn">
                  {warning}
                </Callout>
              ))}
            {source.has_teasers && (
              <Teasers sourceIds={[id]}>
                This source gives only teasers, so rules and search miss words that come later in an article.
              </Teasers>
            )}
            <FirstRuleHint />
            <Figures source={source} />
            <div className="split">
              <div className="stack">
                <SourceItems id={id} />
              </div>
              <div className="stack">
                <Details source={source} />
                {source.full_text && <PagesCard source={source} />}
                {source.type === "feed" && <FetchLog id={id} />}
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
