import { Eraser, ExternalLink } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, byId, client } from "../../api/client.ts";
import type { FullItem } from "../../api/types.ts";
import { bytes } from "../../format/numbers.ts";
import { itemName, sourceOf, webAddress } from "../../format/text.ts";
import { exactTime } from "../../format/time.ts";
import { Action } from "../../ui/action.tsx";
import { OutsideLink } from "../../ui/outside-link.tsx";
import { Card, Facts, Page } from "../../ui/page.tsx";
import { Callout, Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { ExplanationCard } from "../rules/explanation.tsx";
import { StoryCard } from "../stories/story-card.tsx";
import { TraceCard } from "../trace/trace.tsx";
import { KIND_NAMES } from "./kinds.ts";
import { Revisions, useRevisions } from "./revisions.tsx";

const BACK: [string, string] = ["Items", "/items"];
const OPENING_LENGTH = 700;

function Content({ item }: { item: FullItem }) {
  const [isWhole, setWhole] = useState(false);
  const [isBroken, setBroken] = useState(false);
  const picture = webAddress(item.thumbnail_url);
  const text = item.article?.text ?? item.text ?? "";
  const isCut = !isWhole && text.length > OPENING_LENGTH;
  return (
    <Card>
      {picture && !isBroken && (
        <figure className="picture">
          <img src={picture} alt={item.thumbnail_alt ?? ""} onError={() => setBroken(true)} />
          {item.thumbnail_alt && <small aria-hidden>{item.thumbnail_alt}</small>}
        </figure>
      )}
      <p className={text ? "prose" : "muted"} dir="auto" lang={item.language ?? undefined}>
        {isCut ? `${text.slice(0, OPENING_LENGTH).replace(/[\ud800-\udbff]$/, "")}…` : text || "This item has no text."}
      </p>
      {isCut && (
        <div>
          <button type="button" onClick={() => setWhole(true)}>
            Show the whole text
          </button>
        </div>
      )}
      {item.page_fault && <Callout tone="warn">Its page gave no article. {item.page_fault.message}</Callout>}
      {item.article && item.text && (
        <details>
          <summary>The feed's own text</summary>
          <p className="prose" dir="auto">
            {item.text}
          </p>
        </details>
      )}
      {item.structured !== null && (
        <details>
          <summary>As the feed gave it</summary>
          <pre>{JSON.stringify(item.structured, null, 2)}</pre>
        </details>
      )}
    </Card>
  );
}

function Details({ item }: { item: FullItem }) {
  const files = item.enclosures.map((file) => (
    <div key={file.url}>
      <OutsideLink href={file.url}>{file.media_type ?? "File"}</OutsideLink>{" "}
      {file.bytes ? <small>{bytes(file.bytes)}</small> : null}
    </div>
  ));
  const { article } = item;
  const published = item.published_at ?? article?.published_at;
  return (
    <Card title="Details">
      <Facts
        facts={{
          Published: published && exactTime(published),
          Fetched: exactTime(item.fetched_at),
          [item.authors.length > 1 ? "Authors" : "Author"]: item.authors.join(", ") || article?.author,
          Language: item.language,
          "Text read from": article && <OutsideLink href={article.canonical_url ?? article.url} />,
          Categories: item.categories.join(", "),
          Files: files.length > 0 && files,
          "Id in the feed": <code>{item.external_id}</code>,
        }}
      />
    </Card>
  );
}

function Erase({ id, name }: { id: number; name: string }) {
  const [, navigate] = useLocation();
  return (
    <Action
      label="Erase"
      icon={Eraser}
      look="danger"
      subject={`“${name}”`}
      confirm="The item is deleted with its revisions and alerts, and its feed cannot bring it back. This cannot be undone."
      run={() => client.POST("/api/v1/items/{id}/erase", byId(id))}
      onDone={() => navigate("/items")}
      done="The item is erased."
    />
  );
}

export function ItemPage({ id }: { id: number }) {
  const answer = api.useQuery("get", "/api/v1/items/{id}", byId(id));
  const revisions = useRevisions(id);
  const [newest, ...older] = revisions.data?.pages[0]?.data ?? [];
  if (newest?.change === "withdrawn") {
    const last = older[0]?.item;
    const name = last ? itemName(last) : "Item";
    return (
      <Page title={name} back={BACK} actions={<Erase id={id} name={name} />}>
        <Callout tone="warn">This item has been withdrawn. Its revisions remain.</Callout>
        <Revisions id={id} answer={revisions} />
        <TraceCard id={id} />
      </Page>
    );
  }
  const item = answer.data;
  const about = item && (
    <>
      <Link href={`/sources/${item.source_id}`}>{sourceOf(item)}</Link>
      <span>{KIND_NAMES[item.kind]}</span>
      <Time at={item.published_at} otherwise="Undated" />
    </>
  );
  const original = item?.url && (
    <OutsideLink className="button" href={item.url}>
      <ExternalLink />
      Open the original
    </OutsideLink>
  );
  return (
    <Page
      title={item ? itemName(item) : "Item"}
      back={BACK}
      about={about}
      actions={
        item && (
          <>
            {original}
            <Erase id={id} name={itemName(item)} />
          </>
        )
      }
    >
      <Loaded answer={answer}>
        {(item) => (
          <div className="split">
            <div className="stack">
              <Content item={item} />
              <Revisions id={id} answer={revisions} />
              <TraceCard id={id} />
            </div>
            <div className="stack">
              {item.story_id !== null && <StoryCard id={item.story_id} copyOf={item.copy_of} />}
              <ExplanationCard id={id} />
              <Details item={item} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
