import { diffWordsWithSpace } from "diff";
import { useMemo } from "react";
import type { FieldChange } from "../api/types.ts";
import { sentence } from "../format/text.ts";
import { exactTime } from "../format/time.ts";

// Beyond this many edits two texts have little in common, and comparing them takes long.
const MOST_EDITS = 400;

/** Fields whose values mean nothing in pieces. */
const WHOLE = ["published_at", "url", "thumbnail_url", "kind", "language"];

function Diff({ field, ...change }: FieldChange) {
  const shown = (value: string | null) => (value && field === "published_at" ? exactTime(value) : (value ?? ""));
  const [before, after] = [shown(change.before), shown(change.after)];
  const isWhole = WHOLE.includes(field);
  return useMemo(() => {
    const parts = (!isWhole && diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS })) || [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ];
    return parts.map(({ value, added, removed }, index) => {
      const Part = added ? "ins" : removed ? "del" : "span";
      // biome-ignore lint/suspicious/noArrayIndexKey: a run of text has nothing but its position.
      return <Part key={index}>{value}</Part>;
    });
  }, [before, after, isWhole]);
}

export function FieldDiff({ changes }: { changes: FieldChange[] }) {
  if (changes.length === 0) return null;
  return (
    <dl className="facts diff">
      {changes.map(({ field, before, after }) => (
        <div key={field}>
          <dt>{sentence(field)}</dt>
          <dd dir="auto">
            <Diff field={field} before={before} after={after} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
