import { byId, client } from "../../api/client.ts";
import type { Source } from "../../api/types.ts";
import { useEdit } from "../../ui/edit.ts";
import { ChooseList, type Chosen } from "./choose-list.tsx";

export function ChangeList({ source, onSaved }: { source: Source & { url: string }; onSaved(): void }) {
  const { opened, saveChanges } = useEdit(source);
  const { id, url, reader, mapping } = opened;
  const save = (chosen: Chosen) =>
    saveChanges(chosen, (changes) =>
      // Even the same reader is sent, since that is what has a source look for a list that it has lost.
      client.PATCH("/api/v1/sources/{id}", { ...byId(id), body: { ...changes, reader: chosen.reader } }),
    );
  return (
    <ChooseList
      url={url}
      sourceId={id}
      present={reader ? { reader, mapping } : undefined}
      save={save}
      done="The list is saved. What it has now raises no alerts."
      onDone={onSaved}
    />
  );
}
