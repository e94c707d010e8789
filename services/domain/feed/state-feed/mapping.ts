import { textAt } from "../json-list/paths.ts";

export type MappedField = "title" | "summary" | "url" | "author" | "thumbnail_url";
/** Where in an item each field is, as names joined by dots. A state feed's ids and dates have fixed places. */
export type Mapping = Partial<Record<MappedField | "id" | "published_at", string>>;

const DEFAULT_PATHS: Record<MappedField, string[]> = {
  title: ["title", "headline", "heading", "name", "label"],
  summary: ["summary", "text", "body", "description", "copy", "caption", "subtitle"],
  url: ["url", "link", "href", "permalink"],
  author: ["author", "author.displayName", "author.name", "byline"],
  thumbnail_url: ["thumbnail_url", "thumbnailUrl", "imageUrl", "image"],
};

/** One feed mixes definitions, so an item that lacks the mapped path falls back on the usual names. */
export function mappedText(item: Record<string, unknown>, field: MappedField, mapping: Mapping): string | null {
  const chosen = mapping[field];
  let text = chosen && (textAt(item.content, chosen) ?? textAt(item, chosen));
  for (const usual of DEFAULT_PATHS[field]) text ??= textAt(item.content, usual);
  return text ?? null;
}
