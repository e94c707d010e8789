import { Pause, Play } from "lucide-react";
import { byId, client } from "../../api/client.ts";
import type { Rule } from "../../api/types.ts";
import { Action } from "../../ui/action.tsx";
import { State } from "../../ui/badge.tsx";

export function RuleState({ rule: { is_active, has_sources } }: { rule: Rule }) {
  return <State of={!is_active ? "paused" : has_sources ? "active" : "no_sources"} />;
}

export function PauseRule({ rule: { id, is_active } }: { rule: Rule }) {
  return (
    <Action
      label={is_active ? "Pause" : "Resume"}
      icon={is_active ? Pause : Play}
      run={() => client.PATCH("/api/v1/rules/{id}", { ...byId(id), body: { is_active: !is_active } })}
      done={is_active ? "The rule is paused." : "The rule is active again."}
    />
  );
}
