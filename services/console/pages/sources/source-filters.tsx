import { useState } from "react";
import { api } from "../../api/client.ts";
import { sourceName, withoutScheme } from "../../format/text.ts";
import { useFilters } from "../../ui/address.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Choice, SearchBox } from "../../ui/filters.tsx";
import { useSettled } from "../../ui/settled.ts";
import { Loaded } from "../../ui/states.tsx";
import { SourceName } from "./source-name.tsx";

const LISTED = 8;

/** Given both, the API takes the source and all that have the tag, which is no narrowing. So one replaces the other. */
export const onlySource = (source: string) => (source ? { source, tag: "" } : { source });
const onlyTag = (tag: string) => (tag ? { tag, source: "" } : { tag });

function FindSource({ onChoose }: { onChoose(id: string): void }) {
  const [typed, setTyped] = useState("");
  const query = { q: useSettled(typed.trim()) || undefined, limit: LISTED };
  const answer = api.useQuery("get", "/api/v1/sources", { params: { query } }, { placeholderData: (last) => last });
  return (
    <>
      <div className="row">
        <SearchBox label="Find by title or address" value={typed} onChange={setTyped} />
      </div>
      <Loaded answer={answer}>
        {({ data, next_cursor }) => (
          <div className="options" aria-busy={answer.isPlaceholderData}>
            {!query.q && (
              <button type="button" onClick={() => onChoose("")}>
                Any source
              </button>
            )}
            {data.map((source) => (
              <button key={source.id} type="button" onClick={() => onChoose(String(source.id))}>
                <span className="clip">{sourceName(source)}</span>
                <small className="clip">{source.title && source.url && withoutScheme(source.url)}</small>
              </button>
            ))}
            {data.length === 0 && <small>No source has that in its title or address.</small>}
            {next_cursor && <small>There are more. Type to find them.</small>}
          </div>
        )}
      </Loaded>
    </>
  );
}

/** Sets the address's `source`. There may be too many sources for a menu, so it opens a search. */
export function SourceFilter() {
  const filters = useFilters();
  const [isOpen, setOpen] = useState(false);
  const id = filters.id("source");
  function choose(source: string) {
    filters.set(onlySource(source));
    setOpen(false);
  }
  return (
    <>
      <button type="button" className="menu" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <span className="unseen">Source:</span>
        <span className="clip">{id ? <SourceName id={id} /> : "Any source"}</span>
      </button>
      {isOpen && (
        <Dialog title="Choose a source" onClose={() => setOpen(false)}>
          <FindSource onChoose={choose} />
        </Dialog>
      )}
    </>
  );
}

/** Sets the address's `tag`, once there are tags. */
export function TagFilter() {
  const filters = useFilters();
  const asked = filters.text("tag");
  const known = api.useQuery("get", "/api/v1/tags").data?.data.map(({ name }) => name) ?? [];
  const chosen = known.find((tag) => tag.toLowerCase() === asked?.toLowerCase()) ?? asked;
  const tags = chosen ? [...known, chosen] : known;
  if (tags.length === 0) return null;
  const options = { "": "Any tag", ...Object.fromEntries(tags.map((tag) => [tag, tag])) };
  return <Choice label="Tag" options={options} value={chosen} onChange={(tag) => filters.set(onlyTag(tag))} />;
}
