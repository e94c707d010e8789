export type MappedField = "title" | "summary" | "url" | "author" | "thumbnail_url";
/** Where in a state feed's item each field is, as names joined by dots. */
export type Mapping = Partial<Record<MappedField, string>>;

const DEFAULT_PATHS: Record<MappedField, string[]> = {
  title: ["title", "headline", "heading", "name", "label"],
  summary: ["summary", "text", "body", "description", "copy", "caption", "subtitle"],
  url: ["url", "link", "href", "permalink"],
  author: ["author", "author.displayName", "author.name", "byline"],
  thumbnail_url: ["thumbnail_url", "thumbnailUrl", "imageUrl", "image"],
};

function textAt(root: unknown, steps: string): string | undefined {
  let value = root;
  for (const step of steps.split(".")) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, step)) return undefined;
    value = (value as Record<string, unknown>)[step];
  }
  return typeof value === "string" || typeof value === "number" ? `${value}`.trim() || undefined : undefined;
}

/** One feed mixes definitions, so an item that lacks the mapped path falls back on the usual names. */
export function mappedText(item: Record<string, unknown>, field: MappedField, mapping: Mapping): string | null {
  const chosen = mapping[field];
  let text = chosen && (textAt(item.content, chosen) ?? textAt(item, chosen));
  for (const usual of DEFAULT_PATHS[field]) text ??= textAt(item.content, usual);
  return text ?? null;
}
