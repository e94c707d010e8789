import { ListFilter, Plus } from "lucide-react";
import { Link } from "wouter";
import { useCaller } from "../../api/caller.ts";
import { api, PAGED } from "../../api/client.ts";
import type { Rule } from "../../api/types.ts";
import { count } from "../../format/numbers.ts";
import { TIME_ZONE } from "../../format/time.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import { PauseRule, RuleState } from "./rule-state.tsx";
import { Warnings } from "./warnings.tsx";

const DAYS = 14;

function describe({ query, include_keywords, exclude_keywords, match_all }: Rule): string {
  const wanted = match_all ? `Everything ${query ?? ""}`.trim() : (query ?? include_keywords.join(", "));
  return exclude_keywords.length > 0 ? `${wanted}; not ${exclude_keywords.join(", ")}` : wanted;
}

/** Gives a rule's alerts on each of the last days, oldest first. */
function useDailyAlerts() {
  const { data } = api.useQuery("get", "/api/v1/rules/activity", {
    params: { query: { days: DAYS, time_zone: TIME_ZONE } },
  });
  const counts = new Map(data?.data.map((row) => [`${row.rule_id} ${row.day.slice(0, 10)}`, row.count]));
  const today = new Date();
  const days = Array.from({ length: DAYS }, (_, index) =>
    new Date(Date.UTC(today.getFullYear(), today.getMonth(), today.getDate() - (DAYS - 1 - index)))
      .toISOString()
      .slice(0, 10),
  );
  return (rule: Rule) => days.map((day) => ({ day, alerts: counts.get(`${rule.id} ${day}`) ?? 0 }));
}

function Spark({ days }: { days: { day: string; alerts: number }[] }) {
  const most = Math.max(1, ...days.map(({ alerts }) => alerts));
  return (
    <span className="spark">
      {days.map(({ day, alerts }) => (
        <i
          key={day}
          title={`${day}: ${count(alerts)}`}
          className={alerts ? undefined : "none"}
          style={{ height: `${(alerts / most) * 100}%` }}
        />
      ))}
    </span>
  );
}

export function RulesPage() {
  const { mayWrite } = useCaller();
  const answer = api.useInfiniteQuery("get", "/api/v1/rules", {}, PAGED);
  const daysOf = useDailyAlerts();
  const columns: Column<Rule>[] = [
    {
      name: "Rule",
      as: "main",
      cell: (rule) => (
        <>
          <Named note={describe(rule)}>
            <Link href={`/rules/${rule.id}`}>{rule.name}</Link>
          </Named>
          <Warnings of={rule.warnings} />
        </>
      ),
    },
    { name: `Last ${DAYS} days`, minor: true, cell: (rule) => <Spark days={daysOf(rule)} /> },
    {
      name: "Alerts",
      as: "number",
      minor: true,
      cell: (rule) => (
        <Link href={`/alerts?rule=${rule.id}`}>{count(daysOf(rule).reduce((sum, { alerts }) => sum + alerts, 0))}</Link>
      ),
    },
    { name: "State", cell: (rule) => <RuleState rule={rule} /> },
    {
      name: "Actions",
      as: "actions",
      cell: (rule) => <PauseRule rule={rule} />,
    },
  ];
  const add = (
    <Link className="button primary" href="/rules/new">
      <Plus />
      {mayWrite ? "New rule" : "Try a rule"}
    </Link>
  );
  const empty = (
    <Empty icon={ListFilter} title="No rules yet">
      A rule says what to look for, and raises an alert for each new item that has it.
    </Empty>
  );
  return (
    <Page title="Rules" actions={add}>
      <Card flush>
        <Paged answer={answer} empty={empty}>
          {(rules) => <Table rows={rules} columns={columns} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
