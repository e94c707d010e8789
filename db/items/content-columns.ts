// An item's content, as both revisions and a replay's results hold it.
import type { Entry } from "../../schemas/item.ts";
import { textArray } from "../columns.ts";

const jsonList = (list: unknown[] | undefined) => (list?.length ? JSON.stringify(list) : null);

/** Each column of an item's content, its type, and how to get it from an entry. */
const CONTENT: [string, string, (entry: Entry) => string | null | undefined][] = [
  ["title", "text", ({ item }) => item.title],
  ["url", "text", ({ item }) => item.url],
  ["author", "text", ({ item }) => item.author],
  ["summary", "text", ({ item }) => item.summary],
  ["thumbnail_url", "text", ({ item }) => item.thumbnail_url],
  ["published_at", "timestamptz", ({ item }) => item.published_at],
  ["kind", "text", ({ item }) => item.kind],
  ["full_text", "text", ({ details }) => details?.text],
  ["categories", "jsonb", ({ details }) => jsonList(details?.categories)],
  ["enclosures", "jsonb", ({ details }) => jsonList(details?.enclosures)],
  ["language", "text", ({ details }) => details?.language],
  ["structured", "text", ({ details }) => details?.structured],
  ["extras", "jsonb", ({ extras }) => extras && JSON.stringify(extras)],
];

export const CONTENT_FIELDS = CONTENT.map(([name]) => name);

/** Selects those columns from `contentArrays`, given as the parameters from number `first` on. */
export const unnestedContent = (first: number) =>
  CONTENT.map(([, type], index) => `unnest($${first + index}::text[])::${type}`).join(", ");

export const contentArrays = (entries: (Entry | null)[]) =>
  CONTENT.map(([, , pick]) => textArray(entries.map((entry) => entry && pick(entry))));
