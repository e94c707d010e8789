import { Bell, Rss, Trash2 } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api, byId, client } from "../../api/client.ts";
import { Action, DialogAction } from "../../ui/action.tsx";
import { listed, useFilters } from "../../ui/address.ts";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { KINDS } from "../items/kinds.ts";
import { RuleEditor } from "./rule-editor.tsx";
import { RuleFeed } from "./rule-feed.tsx";
import { PauseRule, RuleState } from "./rule-state.tsx";

const BACK: [string, string] = ["Rules", "/rules"];

/** Its address may have a search's filters, which the rule starts from. */
export function NewRulePage() {
  const filters = useFilters();
  const start = {
    query: filters.text("query"),
    word_forms: filters.text("forms") !== undefined,
    source_ids: listed(filters.id("source")),
    tags: listed(filters.text("tag")),
    kinds: listed(filters.choice("kind", KINDS)),
  };
  return (
    <Page title="New rule" back={BACK}>
      <RuleEditor rule={start} />
    </Page>
  );
}

export function RulePage({ id }: { id: number }) {
  const [, navigate] = useLocation();
  // The editor starts from the first answer, which must therefore not be a remembered one.
  const answer = api.useQuery("get", "/api/v1/rules/{id}", byId(id), { gcTime: 0 });
  const rule = answer.data;
  const actions = rule && (
    <>
      <Link className="button" href={`/alerts?rule=${id}`}>
        <Bell />
        Its alerts
      </Link>
      <DialogAction label="Feed" icon={Rss}>
        {() => <RuleFeed id={id} />}
      </DialogAction>
      <PauseRule rule={rule} />
      <Action
        label="Remove"
        icon={Trash2}
        look="danger"
        subject={`the rule “${rule.name}”`}
        confirm="It raises no more alerts. Those that it has raised are kept."
        run={() => client.DELETE("/api/v1/rules/{id}", byId(id))}
        onDone={() => navigate("/rules")}
        done="The rule is removed."
      />
    </>
  );
  return (
    <Page title={rule?.name ?? "Rule"} back={BACK} about={rule && <RuleState rule={rule} />} actions={actions}>
      <Loaded answer={answer}>{(rule) => <RuleEditor rule={rule} />}</Loaded>
    </Page>
  );
}
