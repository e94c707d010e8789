import { byId, client } from "../../api/client.ts";
import type { Source } from "../../api/types.ts";
import { joinList, LIST_HINT, splitList } from "../../format/text.ts";
import { useEdit } from "../../ui/edit.ts";
import { Check, type Entries, Form, Input, Options, Select } from "../../ui/form.tsx";
import { KIND_NAMES, KINDS } from "../items/kinds.ts";
import { SecretFields, secretsOf } from "./secret-fields.tsx";

const IDENTITY_NAMES = { id: "Their ids", link: "Their links", title_and_date: "Their titles and dates" };
const IDENTITIES = Object.keys(IDENTITY_NAMES) as (keyof typeof IDENTITY_NAMES)[];

const MAPPED = { title: "title", summary: "summary", url: "link", author: "author", thumbnail_url: "picture" };

/** A JSON list has its paths under "Choose list". */
const isSnapshotFeed = ({ format, reader, mapping }: Source) => !reader && (format === "snapshot" || mapping !== null);

function mappingOf({ text }: Entries) {
  const paths = Object.keys(MAPPED).map((field) => [field, text(`mapping.${field}`)]);
  return paths.some(([, path]) => path) ? Object.fromEntries(paths) : null;
}

function MappingFields({ mapping }: Pick<Source, "mapping">) {
  return (
    <details>
      <summary>Where its fields are</summary>
      <div className="pair">
        {Object.entries(MAPPED).map(([field, name]) => (
          <Input
            key={field}
            label={`Path of the ${name}`}
            name={`mapping.${field}`}
            defaultValue={mapping?.[field as keyof typeof MAPPED] ?? ""}
            placeholder="Let freshet find it"
          />
        ))}
      </div>
    </details>
  );
}

function valuesOf(source: Source, entries: Entries) {
  const { text, exact, number, checked } = entries;
  const common = {
    title: text("title") ?? null,
    tags: splitList(exact("tags")),
    retention_days: number("retention_days") ?? null,
    full_text: checked("full_text"),
  };
  if (source.type === "external") return common;
  const secrets = secretsOf(entries);
  const ifTicked = (field: string) => (checked(`remove ${field}`) ? null : undefined);
  return {
    ...common,
    url: exact("url").trim(),
    kind: KINDS.find((kind) => kind === text("kind")) ?? null,
    identity: IDENTITIES.find((identity) => identity === text("identity")) ?? null,
    encoding: text("encoding") ?? null,
    interval_seconds: number("interval_seconds") ?? null,
    basic_auth: secrets.basic_auth ?? ifTicked("basic_auth"),
    headers: secrets.headers ?? ifTicked("headers"),
    reader: ifTicked("reader"),
    mapping: isSnapshotFeed(source) ? mappingOf(entries) : ifTicked("reader"),
  };
}

export function SourceForm({ source: stored, onSaved }: { source: Source; onSaved(): void }) {
  const { opened: source, saveChanges } = useEdit(stored);
  const save = (entries: Entries) =>
    saveChanges(valuesOf(source, entries), (body) =>
      client.PATCH("/api/v1/sources/{id}", { ...byId(source.id), body }),
    );
  return (
    <Form label="Save" submit={save} done="The source is saved." onDone={onSaved}>
      <Input label="Title" name="title" defaultValue={source.title ?? ""} hint="Leave it blank for the feed's own." />
      <Input label="Tags" name="tags" defaultValue={joinList(source.tags)} hint={LIST_HINT} />
      <Check
        label="Read the full text of each new item from its page"
        name="full_text"
        defaultChecked={source.full_text}
      />
      <Input
        label="Days to keep items"
        name="retention_days"
        type="number"
        min={0}
        max={36_500}
        defaultValue={source.retention_days ?? ""}
        placeholder="As the installation does"
        hint="An item is deleted for good this long after its last change. 0 keeps items for ever."
      />
      {source.type === "feed" && (
        <>
          <Input label="Address" name="url" defaultValue={source.url ?? ""} required />
          <div className="pair">
            <Select label="Kind of its items" name="kind" defaultValue={source.kind ?? ""}>
              <Options of={{ "": "As the feed says", ...KIND_NAMES }} />
            </Select>
            <Input
              label="Seconds between polls"
              name="interval_seconds"
              type="number"
              min={1}
              defaultValue={source.interval_seconds ?? ""}
              placeholder="Adapt to the source"
            />
          </div>
          <div className="pair">
            <Select label="Tell its entries apart by" name="identity" defaultValue={source.identity ?? ""}>
              <Options of={{ "": "Whatever stays steady", ...IDENTITY_NAMES }} />
            </Select>
            <Input
              label="Character encoding"
              name="encoding"
              defaultValue={source.encoding ?? ""}
              placeholder="As it declares"
            />
          </div>
          {isSnapshotFeed(source) && <MappingFields mapping={source.mapping} />}
          <details>
            <summary>Credentials and headers</summary>
            <div className="stack">
              {(source.has_basic_auth || source.header_names.length > 0) && (
                <small>What you type here replaces what is stored. A blank leaves it as it is.</small>
              )}
              <SecretFields />
            </div>
          </details>
          {source.has_basic_auth && <Check label="Remove its user and password" name="remove basic_auth" />}
          {source.header_names.length > 0 && <Check label="Remove its headers" name="remove headers" />}
          {source.reader && <Check label="Read its address as a feed, not as a list" name="remove reader" />}
        </>
      )}
    </Form>
  );
}
