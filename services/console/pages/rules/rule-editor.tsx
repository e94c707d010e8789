import { useState } from "react";
import { Link, useLocation } from "wouter";
import { byId, client } from "../../api/client.ts";
import type { Rule } from "../../api/types.ts";
import { LIST_HINT } from "../../format/text.ts";
import { useEdit } from "../../ui/edit.ts";
import { Check, Form, Input, toggled } from "../../ui/form.tsx";
import { useKept } from "../../ui/kept.ts";
import { Card } from "../../ui/page.tsx";
import { Failure } from "../../ui/states.tsx";
import { useAllChannels } from "../channels/all-channels.ts";
import { KIND_NAMES, KINDS } from "../items/kinds.ts";
import { SourcePicker } from "../sources/source-picker.tsx";
import { criteriaOf, type Draft, draftOf, settingsOf } from "./draft.ts";
import { OncePerChoice } from "./once-per.tsx";
import { Trial, useTrial } from "./trial.tsx";
import { WordingFields } from "./wording-fields.tsx";

function ChannelChoice({ chosen, onChange }: { chosen: number[]; onChange(ids: number[]): void }) {
  const answer = useAllChannels();
  const channels = answer.data?.data;
  const removed = channels ? chosen.filter((id) => !channels.some((channel) => channel.id === id)) : [];
  return (
    <fieldset>
      <legend>Send to</legend>
      <Failure answer={answer} />
      <div className="row">
        {[...(channels ?? []), ...removed.map((id) => ({ id, name: "A removed channel" }))].map(({ id, name }) => (
          <Check key={id} label={name} checked={chosen.includes(id)} onChange={() => onChange(toggled(chosen, id))} />
        ))}
      </div>
      {channels?.length === 0 ? (
        <small>
          There are no <Link href="/channels">channels</Link> yet, so its alerts show only here.
        </small>
      ) : (
        <small>With none ticked, it sends to all.</small>
      )}
    </fieldset>
  );
}

export function RuleEditor({ rule: stored }: { rule: Partial<Rule> }) {
  const [, navigate] = useLocation();
  // A draft is kept with the rule that it started from, since only their differences are the person's own.
  const [{ rule, draft }, keep, forget] = useKept("rule", () => ({ rule: stored, draft: draftOf(stored) }));
  const { saveChanges } = useEdit(rule);
  const [startsNarrowed] = useState(draft.source_ids.length + draft.tags.length + draft.kinds.length > 0);
  const change = (changes: Partial<Draft>) => keep({ rule, draft: { ...draft, ...changes } });
  const typed = (field: "name" | "tags" | "mentions") => ({
    name: field,
    value: draft[field],
    onChange: ({ target }: { target: { value: string } }) => change({ [field]: target.value }),
  });
  const trial = useTrial(criteriaOf(draft), rule.id);

  async function save() {
    const [{ id }, settings] = [rule, settingsOf(draft)];
    if (id) await saveChanges(settings, (body) => client.PATCH("/api/v1/rules/{id}", { ...byId(id), body }));
    else await client.POST("/api/v1/rules", { body: settings });
    forget();
  }

  return (
    <div className="split editor">
      <Card>
        <Form
          label="Save rule"
          submit={save}
          done="The rule is saved. It applies to items that arrive from now on."
          onDone={() => navigate("/rules")}
        >
          <Input label="Name" required {...typed("name")} />
          <WordingFields draft={draft} change={change} error={trial?.error} />
          <details open={startsNarrowed || draft.mode === "all"}>
            <summary>Only some sources or kinds</summary>
            <div className="stack">
              <SourcePicker
                chosen={draft.source_ids}
                onToggle={(id) => change({ source_ids: toggled(draft.source_ids, id) })}
              />
              <Input label="Sources with these tags" hint={LIST_HINT} {...typed("tags")} />
              <fieldset>
                <legend>Kinds</legend>
                <div className="row">
                  {KINDS.map((kind) => (
                    <Check
                      key={kind}
                      label={KIND_NAMES[kind]}
                      checked={draft.kinds.includes(kind)}
                      onChange={() => change({ kinds: toggled(draft.kinds, kind) })}
                    />
                  ))}
                </div>
              </fieldset>
            </div>
          </details>
          <OncePerChoice value={draft.once_per} onChange={(once_per) => change({ once_per })} />
          <ChannelChoice chosen={draft.channel_ids} onChange={(channel_ids) => change({ channel_ids })} />
          <Input
            label="Mention on Slack and Discord"
            placeholder="Optional"
            hint="With commas between: @here, @everyone, a Slack id (U… or S…), or a Discord id (with & before a role's)."
            {...typed("mentions")}
          />
          <Check
            label="Send during quiet hours too"
            checked={draft.breaks_quiet}
            onChange={({ target }) => change({ breaks_quiet: target.checked })}
          />
          <Check
            label="Alert again when a matching item is edited"
            checked={draft.alert_on_edits}
            onChange={({ target }) => change({ alert_on_edits: target.checked })}
          />
        </Form>
      </Card>
      <Trial answer={trial} onWordForms={() => change({ word_forms: true })} />
    </div>
  );
}
