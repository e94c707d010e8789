import type { Change } from "../../../schemas/records.ts";

export interface FieldChange {
  field: string;
  before: string | null;
  after: string | null;
}

export type Fields = Record<string, unknown>;

const SHOWN_CHARACTERS = 300;
const LEADING_CHARACTERS = 40;

/** A version's content under the names of its columns. */
export function fieldsOf({ item, details, extras }: Pick<Change, "item" | "details" | "extras">): Fields | null {
  if (!item) return null;
  const { title, url, author, summary, thumbnail_url, published_at, kind } = item;
  return {
    title,
    url,
    author,
    summary,
    thumbnail_url,
    published_at,
    kind,
    full_text: details?.text,
    categories: details?.categories,
    enclosures: details?.enclosures.map(({ url, bytes, media_type }) => ({ url, bytes, media_type })),
    language: details?.language,
    structured: details?.structured,
    extras: extras && { authors: extras.authors, original_url: extras.original_url },
  };
}

export function asText(value: unknown): string | null {
  if (value === null || value === undefined || (Array.isArray(value) && value.length === 0)) return null;
  return typeof value === "string" ? value : JSON.stringify(value);
}

function excerpt(text: string | null, start: number): string | null {
  if (text === null) return null;
  const end = start + SHOWN_CHARACTERS;
  // A cut can fall inside a surrogate pair.
  const part = text.slice(start, end).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, "");
  return `${start > 0 ? "…" : ""}${part}${end < text.length ? "…" : ""}`;
}

/** The fields that differ. Long values are cut to the part where they first do. */
export function fieldChanges(was: Fields | null, is: Fields | null): FieldChange[] {
  return Object.keys({ ...was, ...is }).flatMap((field) => {
    const [before, after] = [asText(was?.[field]), asText(is?.[field])];
    if (before === after) return [];
    let shared = 0;
    while (before && after && before[shared] === after[shared]) shared++;
    const start = shared > SHOWN_CHARACTERS - LEADING_CHARACTERS ? shared - LEADING_CHARACTERS : 0;
    return { field, before: excerpt(before, start), after: excerpt(after, start) };
  });
}
