import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client, dataOf } from "../../api/client.ts";
import type { SourceChoice } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";
import { withoutScheme } from "../../format/text.ts";
import { type Entries, Form, Input } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Callout } from "../../ui/states.tsx";
import { type Column, Named, Table } from "../../ui/table.tsx";
import type { Outcome } from "../../ui/task.ts";
import type { Secrets } from "./secret-fields.tsx";

type Way = Pick<SourceChoice, "reader" | "mapping">;
export type Chosen = Way & { url: string };

const SHOWN_ITEMS = 5;
const FIELDS = {
  title: "Title",
  url: "Link",
  published_at: "Date",
  summary: "Summary",
  author: "Author",
  thumbnail_url: "Picture",
};

const COLUMNS: Column<SourceChoice["items"][number]>[] = [
  {
    name: "Item",
    as: "main",
    cell: ({ title, url, external_id }) => (
      <Named note={title && url && withoutScheme(url)}>{title ?? url ?? external_id}</Named>
    ),
  },
  { name: "Date", cell: ({ published_at }) => published_at?.slice(0, 10) },
];

function nameOf({ reader, format, item_count, items: [first] }: SourceChoice): string {
  const kind = reader ? "List" : format === "sitemap" ? "Sitemap" : "Feed";
  return `${kind} of ${counted(item_count, "item")}: ${first?.title ?? first?.url ?? "empty"}`;
}

/** CSS selectors for a page, or paths for JSON. */
function Adjust({ way, onTry }: { way: Way; onTry(way: Way): void }) {
  const isJson = way.reader?.type === "json";
  const labels = isJson ? { id: "Id", ...FIELDS } : FIELDS;
  const given: Record<string, unknown> = (isJson ? way.mapping : way.reader) ?? {};
  async function submit({ text }: Entries) {
    const fields = Object.fromEntries(Object.keys(labels).map((name) => [name, text(name)]));
    const items = text("items");
    onTry(
      isJson
        ? { reader: { type: "json", items }, mapping: fields }
        : { reader: { ...fields, type: "page", items }, mapping: null },
    );
  }
  return (
    <Form key={JSON.stringify(way)} label="Try" submit={submit}>
      <Input
        label={isJson ? "Path of the list" : "Each item, or its link"}
        name="items"
        defaultValue={way.reader?.items ?? ""}
        hint="What is left blank is found."
      />
      <div className="pair">
        {Object.entries(labels).map(([name, label]) => (
          <Input key={name} label={label} name={name} defaultValue={String(given[name] ?? "")} />
        ))}
      </div>
    </Form>
  );
}

interface Props<Result> extends Outcome<Result> {
  url: string;
  /** The source at this address, whose secrets are needed to read it. */
  sourceId?: number;
  /** Those of a source that is not saved yet. */
  secrets?: Secrets;
  /** How the source is read so far. */
  present?: Way;
  save(chosen: Chosen): Promise<Result>;
}

const placeOf = ({ url, reader }: SourceChoice) => `${url} ${reader?.items}`;

/** Shows what an address offers, with the items of each choice, before anything is saved. */
export function ChooseList<Result>({ url, sourceId, secrets, present, save, done, onDone }: Props<Result>) {
  const [tried, setTried] = useState(present);
  const [place, setPlace] = useState(0);
  const previewOf = (way?: Way) => ({
    queryKey: ["preview", url, way ?? {}],
    queryFn: () =>
      dataOf(client.POST("/api/v1/sources/preview", { body: { url, source_id: sourceId, ...secrets, ...way } })),
    staleTime: "static" as const,
    gcTime: 0,
    retry: false,
  });
  const offered = useQuery(previewOf());
  const { data, error, isFetching } = useQuery({ ...previewOf(tried), placeholderData: keepPreviousData });
  const own = error ? [] : (data?.choices ?? []);
  const others = (offered.data?.choices ?? []).filter((one) => !own.some((it) => placeOf(it) === placeOf(one)));
  // Until it is known what the person's own way gives, another must not stand chosen in its place.
  const choices = data || error ? [...own, ...others] : [];
  const choice = choices[place] ?? choices[0];
  const isMistaken = error && tried && place === 0;
  const way = choice?.reader && !isMistaken ? choice : (tried ?? { reader: null, mapping: null });
  function tryWay(next: Way) {
    setTried(next);
    setPlace(0);
  }
  return (
    <div className="stack" aria-busy={isFetching || offered.isFetching}>
      {error && <Callout>{error.message}</Callout>}
      {!data && !error && <p role="status">Reading the page…</p>}
      {!error &&
        data?.notes.map((note) => (
          <Callout key={note} tone="warn">
            {note}
          </Callout>
        ))}
      {choice && (
        <Form
          label="Follow this"
          done={done}
          onDone={onDone}
          submit={() => save({ url: choice.url, reader: choice.reader, mapping: choice.mapping })}
        >
          <div role="radiogroup" aria-label="What to follow">
            {choices.map((one, index) => (
              <label key={placeOf(one)} className="check">
                <input type="radio" name="choice" checked={one === choice} onChange={() => setPlace(index)} />
                <span className="clip">{nameOf(one)}</span>
              </label>
            ))}
          </div>
          <Card flush>
            <Table
              rows={choice.items.slice(0, SHOWN_ITEMS)}
              columns={COLUMNS}
              keyOf={({ external_id }) => external_id}
            />
          </Card>
        </Form>
      )}
      <details>
        <summary>{way.reader?.type === "json" ? "Give paths" : "Give CSS selectors"}</summary>
        <Adjust way={{ reader: way.reader, mapping: way.mapping }} onTry={tryWay} />
      </details>
    </div>
  );
}
