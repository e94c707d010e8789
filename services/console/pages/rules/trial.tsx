import { keepPreviousData } from "@tanstack/react-query";
import { SearchX, TextCursorInput } from "lucide-react";
import { api } from "../../api/client.ts";
import { count, counted, roughly } from "../../format/numbers.ts";
import { Card } from "../../ui/page.tsx";
import { useSettled } from "../../ui/settled.ts";
import { Callout, Empty, Loaded } from "../../ui/states.tsx";
import { Teasers } from "../articles/teasers.tsx";
import { ItemList } from "../items/item-list.tsx";
import type { Criteria } from "./draft.ts";
import { Warnings } from "./warnings.tsx";
import { wordingFaultOf } from "./wording-fields.tsx";

const SHOWN = 20;

/** Tries the criteria on the stored items, once typing pauses. There is no answer while they are blank. */
export function useTrial(typed: Criteria, ruleId: number | undefined) {
  const criteria: Criteria = JSON.parse(useSettled(JSON.stringify(typed)));
  const enabled = criteria.match_all || criteria.query !== null || criteria.include_keywords.length > 0;
  const body = { ...criteria, rule_id: ruleId, limit: SHOWN };
  const answer = api.useQuery("post", "/api/v1/rules/test", { body }, { enabled, placeholderData: keepPreviousData });
  return enabled ? answer : undefined;
}

type Answer = NonNullable<ReturnType<typeof useTrial>>;

function Matches({ answer, onWordForms }: { answer: Answer; onWordForms(): void }) {
  return (
    <Loaded answer={answer}>
      {({ data, alerts, duplicates, complete, matches_per_day: perDay, hints, teasers, warnings }) => (
        <div aria-busy={answer.isPlaceholderData}>
          <p className="forecast" role="status">
            <strong>{perDay > 0 ? `About ${roughly(perDay)} a day` : "None lately"}</strong>
            <span className="muted">
              {complete ? "" : "At least "}
              {counted(alerts, "alert")} from the stored items
              {duplicates > 0 && `, and ${count(duplicates)} held back as repeats`}
            </span>
          </p>
          <div className="stack advice">
            <Warnings of={warnings} />
            {hints.map(({ kind, message }) => (
              <Callout key={message} tone="info">
                <p className="grow">{message}</p>
                {kind === "word_forms" && (
                  <button type="button" onClick={onWordForms}>
                    Use word forms
                  </button>
                )}
              </Callout>
            ))}
            {teasers && <Teasers sourceIds={teasers.source_ids}>{teasers.message}</Teasers>}
          </div>
          {data.length > 0 ? (
            <ItemList items={data} />
          ) : (
            <Empty icon={SearchX} title="No stored item matches">
              The rule can still be saved, to catch what comes.
            </Empty>
          )}
        </div>
      )}
    </Loaded>
  );
}

export function Trial({ answer, onWordForms }: { answer: Answer | undefined; onWordForms(): void }) {
  return (
    <Card title="What it would have matched" flush>
      {answer && !wordingFaultOf(answer.error) ? (
        <Matches answer={answer} onWordForms={onWordForms} />
      ) : (
        <Empty icon={TextCursorInput} title={answer ? "Correct the wording first" : "Start typing"}>
          The stored items that match show here. Nothing is sent.
        </Empty>
      )}
    </Card>
  );
}
