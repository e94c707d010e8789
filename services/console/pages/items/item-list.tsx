import { useState } from "react";
import { Link } from "wouter";
import type { FoundItem } from "../../api/types.ts";
import { itemName, sourceOf, webAddress } from "../../format/text.ts";
import { Badge } from "../../ui/badge.tsx";
import { Time } from "../../ui/time.tsx";
import { FoldControls, type Folded, useFolded } from "../stories/fold.tsx";
import { KIND_ICONS, KIND_NAMES } from "./kinds.ts";

type Runs = NonNullable<FoundItem["highlight"]>["title"];

/** Undefined if there is no text, so that something else can stand in. */
function marked(runs: Runs | undefined) {
  if (!runs?.some(({ text }) => text)) return undefined;
  // biome-ignore lint/suspicious/noArrayIndexKey: a run of text has nothing but its position.
  return runs.map(({ text, marked }, index) => (marked ? <mark key={index}>{text}</mark> : text));
}

function Thumbnail({ item }: { item: FoundItem }) {
  const [broken, setBroken] = useState<string>();
  const address = webAddress(item.thumbnail_url);
  const Icon = KIND_ICONS[item.kind];
  if (address && address !== broken) {
    return (
      <img
        className="thumbnail"
        src={address}
        alt={item.thumbnail_alt ?? ""}
        loading="lazy"
        onError={() => setBroken(address)}
      />
    );
  }
  return (
    <span className="thumbnail">
      <Icon />
    </span>
  );
}

function ItemRow({ item }: { item: Folded<FoundItem> }) {
  const shown = item.page ?? item;
  const excerpt = marked(item.highlight?.excerpt) ?? shown.summary;
  const title = shown.title && (marked(item.highlight?.title) ?? shown.title);
  return (
    <li className={item.isUnder ? "item under" : "item"}>
      <Thumbnail item={item} />
      <div className="grow">
        <Link className="name" href={`/items/${item.id}`} dir="auto">
          {title ?? excerpt ?? itemName(item)}
        </Link>
        {title && excerpt && (
          <p className="excerpt" dir="auto">
            {excerpt}
          </p>
        )}
        <div className="meta">
          <Link className="clip" href={`/sources/${item.source_id}`}>
            {sourceOf(item)}
          </Link>
          <span>{KIND_NAMES[item.kind]}</span>
          <Time at={item.published_at} otherwise="Undated" />
          {item.revision > 1 && <Badge tone="info">Revised</Badge>}
          {item.copy_of !== null && <Badge tone="plain">Copy</Badge>}
        </div>
        {item.fold && <FoldControls fold={item.fold} />}
      </div>
    </li>
  );
}

export function ItemList({ items }: { items: FoundItem[] }) {
  return (
    <ul className="list">
      {useFolded(items, ({ story_id }) => story_id).map((item) => (
        <ItemRow key={item.id} item={item} />
      ))}
    </ul>
  );
}
