import { useState } from "react";
import { api } from "../../api/client.ts";
import { sourceName } from "../../format/text.ts";
import { Chip } from "../../ui/filters.tsx";
import { Check, Input } from "../../ui/form.tsx";
import { useSettled } from "../../ui/settled.ts";
import { Failure } from "../../ui/states.tsx";
import { SourceName } from "./source-name.tsx";

export function SourcePicker({ chosen, onToggle }: { chosen: number[]; onToggle(id: number): void }) {
  const [typed, setTyped] = useState("");
  const q = useSettled(typed.trim());
  const answer = api.useQuery("get", "/api/v1/sources", { params: { query: { q, limit: 6 } } }, { enabled: q !== "" });
  return (
    <div className="field">
      <Input
        label="Sources"
        type="search"
        placeholder="Find by title or address"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        // Enter here means "search", and would otherwise send the form.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <Failure answer={answer} />
      {answer.data?.data.length === 0 && <small>No source has that in its title or address.</small>}
      {answer.data?.data.map((source) => (
        <Check
          key={source.id}
          label={sourceName(source)}
          checked={chosen.includes(source.id)}
          onChange={() => onToggle(source.id)}
        />
      ))}
      <div className="row">
        {chosen.map((id) => (
          <Chip key={id} onRemove={() => onToggle(id)}>
            <SourceName id={id} />
          </Chip>
        ))}
      </div>
    </div>
  );
}
