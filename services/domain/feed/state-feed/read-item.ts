import { KINDS } from "../../../../schemas/item.ts";
import { isRecord } from "../../json.ts";
import { displayName } from "../author.ts";
import { parseDate } from "../dates.ts";
import { enclosure, isImage } from "../enclosures.ts";
import type { Draft } from "../format.ts";
import { type JsonObject, objectsOf } from "../json/split.ts";
import { cleanText, head } from "../text/clean.ts";
import { webUrl } from "../urls.ts";
import { minify, replaceMember, withoutBadEscapes } from "./json-text.ts";
import { type MappedField, type Mapping, mappedText } from "./mapping.ts";
import { checkItemSize, OWN_TYPE } from "./model.ts";

export interface ItemContext {
  /** The response's address. */
  base: string | null;
  mapping: Mapping;
}

// A rule for "points" or "game" must not match every item whose statistics have that unit or scope.
const MACHINE_FIELD = /^(?:id|key|kind|type|scope|unit)$|[a-z_](?:Ids?|Key|Type)$|_(?:ids?|key|type)$/;
const MACHINE_VALUE = /^(?:https?:\/\/\S+|\.{0,2}\/\S+|\d{4}-\d\d-\d\dT\S+)$/;

const stringOf = (value: unknown) => (typeof value === "string" ? value : "");
/** Copy is text, even where it looks like markup. */
const lineOf = (value: unknown) => cleanText(stringOf(value)) || null;

/** Every piece of text in a content value, whatever its definition calls them. */
export function* copyIn(value: unknown): Generator<string> {
  if (typeof value === "object" && value !== null) {
    for (const [name, member] of Object.entries(value)) if (!MACHINE_FIELD.test(name)) yield* copyIn(member);
  }
  const line = lineOf(value);
  if (line && !MACHINE_VALUE.test(line)) yield line;
}

/** The item as it is kept. Resolving its assets, or mending bytes that are not UTF-8, can make it many times as large. */
function structuredOf(id: string, { assets }: JsonObject, json: string, base: string | null): string {
  const name = JSON.stringify(head(id, 100));
  const given = Array.isArray(assets) ? assets : [];
  let addressBytes = 0;
  const resolved = given.map((asset) => {
    const href = typeof asset?.href === "string" && URL.parse(asset.href, base ?? undefined)?.href;
    if (!href || href === asset.href) return asset;
    addressBytes += href.length;
    checkItemSize(addressBytes, name);
    return { ...asset, href };
  });
  const text = withoutBadEscapes(addressBytes > 0 ? replaceMember(minify(json), "assets", resolved) : minify(json));
  checkItemSize(Buffer.byteLength(text), name);
  return text;
}

/** `item` is `json`, parsed. */
export function readItem(id: string, item: JsonObject, json: string, { base, mapping }: ItemContext): Draft {
  const structured = structuredOf(id, item, json, base);
  const mapped = (field: MappedField) => mappedText(item, field, mapping);
  const assets = objectsOf(item.assets).flatMap(({ href, mediaType, kind }) => {
    const file = enclosure(webUrl(stringOf(href), base), stringOf(mediaType), "");
    return file ? { file, isPicture: isImage(file) || kind === "image" } : [];
  });
  const common = {
    id,
    title: lineOf(mapped("title")),
    url: webUrl(mapped("url"), base),
    author: displayName(lineOf(mapped("author"))),
    summary: lineOf(mapped("summary")),
    thumbnail_url: webUrl(mapped("thumbnail_url"), base),
    updated_at: null,
    enclosures: assets.map(({ file }) => file),
    structured,
  };
  if (item.type === OWN_TYPE && isRecord(item.content)) {
    const { published_at, kind, full_text, categories, language } = item.content;
    return {
      ...common,
      published_at: parseDate(stringOf(published_at)),
      kind: KINDS.find((known) => known === kind) ?? "post",
      text: lineOf(full_text),
      categories: Array.isArray(categories) ? categories.map(stringOf) : [],
      language: lineOf(language),
    };
  }
  const copy = [...new Set(copyIn(item.content))];
  const names = objectsOf(item.entities).flatMap((entity) => lineOf(entity.displayName) ?? []);
  const picture = assets.find(({ isPicture }) => isPicture)?.file.url ?? null;
  const rest = copy.filter((line) => line !== common.title && line !== common.author);
  return {
    ...common,
    summary: common.summary ?? (rest.join(" ") || null),
    thumbnail_url: mapping.thumbnail_url ? (common.thumbnail_url ?? picture) : (picture ?? common.thumbnail_url),
    published_at: parseDate(stringOf(item.publishedAt ?? item.effectiveAt).trim()),
    kind: "post",
    text: [...new Set([...copy, ...names])].join(" ") || null,
    categories: names,
    language: null,
  };
}
