import { keepPreviousData } from "@tanstack/react-query";
import { Rss } from "lucide-react";
import { useCaller } from "../../api/caller.ts";
import { api, LIVE } from "../../api/client.ts";
import type { Overview } from "../../api/types.ts";
import { count, counted } from "../../format/numbers.ts";
import { TIME_ZONE } from "../../format/time.ts";
import { useFilters } from "../../ui/address.ts";
import { Segments } from "../../ui/filters.tsx";
import { Card, Page, Stat } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { FirstRuleHint } from "../rules/first-rule-hint.tsx";
import { AddSource } from "../sources/add-source.tsx";
import { LargestStories } from "../stories/stories-page.tsx";
import { RisingTerms } from "../trends/rising.tsx";
import { ActivityChart } from "./activity-chart.tsx";
import { AttentionList } from "./attention.tsx";
import { LatestAlerts, LatestItems } from "./latest.tsx";
import { Pipeline } from "./pipeline.tsx";

const REFRESH_MS = 5000;
const RANGES = { hour: "Hour", day: "Day", week: "Week", month: "Month" };

function Totals({ overview: { counts, activity }, range }: { overview: Overview; range: string }) {
  return (
    <div className="stats">
      <Stat
        href="/sources"
        label="Sources"
        value={count(counts.sources.total)}
        note={`${count(counts.sources.ok)} healthy`}
      />
      <Stat
        href="/items"
        label="Items"
        value={count(counts.items)}
        note={`${count(activity.items)} in the last ${range}`}
      />
      <Stat
        href="/alerts"
        label={`Alerts in the last ${range}`}
        value={count(activity.alerts)}
        note={`from ${counted(counts.rules, "active rule")}`}
      />
      <Stat
        href="/channels"
        label="Waiting to be sent"
        value={count(counts.pending_deliveries)}
        note={`to ${counted(counts.channels, "channel")}`}
      />
    </div>
  );
}

function Welcome() {
  const { mayWrite } = useCaller();
  return (
    <div className="welcome stack">
      <Page title="Follow your first source" about="Its items appear within seconds. Rules then turn them into alerts.">
        <Card>
          {mayWrite ? (
            <AddSource />
          ) : (
            <Empty icon={Rss} title="No sources yet">
              This key is read-only. Sign in with one that may write to add some.
            </Empty>
          )}
        </Card>
      </Page>
    </div>
  );
}

export function OverviewPage() {
  const { isOperator } = useCaller();
  const filters = useFilters();
  const range = filters.choice("range", ["day", "week", "month"]) ?? "hour";
  const answer = api.useQuery(
    "get",
    "/api/v1/overview",
    { params: { query: { range, time_zone: TIME_ZONE } } },
    { refetchInterval: REFRESH_MS, placeholderData: keepPreviousData },
  );
  const status = api.useQuery("get", "/api/v1/status", undefined, { ...LIVE, enabled: isOperator });
  if (answer.data?.counts.sources.total === 0) return <Welcome />;
  const ranges = (
    <Segments label="Time range" options={RANGES} value={range} onChange={(range) => filters.set({ range })} />
  );
  return (
    <Page title="Overview" actions={ranges}>
      <Loaded answer={answer}>
        {(overview) => (
          <>
            <FirstRuleHint />
            <Totals overview={overview} range={range} />
            {isOperator && <Pipeline answer={status} />}
            <div className="split">
              <Card title="Items and alerts">
                <ActivityChart activity={overview.activity} />
              </Card>
              <AttentionList attention={overview.attention} />
            </div>
            <div className="split">
              <LargestStories />
              <RisingTerms />
            </div>
            <div className="split">
              <LatestItems />
              <LatestAlerts />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
