import type { Details, Item } from "../../../schemas/item.ts";
import { append } from "../keyed-lists.ts";
import { type Tokens, tokenize } from "./tokens.ts";

export const FIELDS = ["title", "text", "author", "category", "site"] as const;
export type Field = (typeof FIELDS)[number];

/** Rules and search read this much of an item's text, in UTF-16 units: some 80,000 words. */
const SEARCHED_TEXT_LIMIT = 500_000;

/** The parts of an item that words are looked for in. */
export interface Searchable {
  item: Pick<Item, "title" | "summary" | "author" | "url">;
  details: Pick<Details, "text" | "categories"> | null;
}

/** A summary is usually the start of the full text, but may be a teaser with words of its own. */
function bodyOf({ item, details }: Searchable): string {
  const summary = item.summary ?? "";
  const text = details?.text;
  if (!text) return summary;
  return (text.startsWith(summary) ? text : `${summary}\n${text}`).slice(0, SEARCHED_TEXT_LIMIT);
}

const HOST = /^https?:\/\/(?:[^/?#@]*@)?([^/?#:]+)/i;

const READERS: Record<Field, (entry: Searchable) => string> = {
  title: ({ item }) => item.title ?? "",
  text: bodyOf,
  author: ({ item }) => item.author ?? "",
  category: ({ details }) => details?.categories.join("\n") ?? "",
  site: ({ item }) => HOST.exec(item.url ?? "")?.[1] ?? "",
};

export const textOf = (entry: Searchable, field: Field): string => READERS[field](entry);

/** After this many passes over a field, a table of its words' positions has paid for itself. */
const SCANS_BEFORE_TABLE = 32;

/** An item, tokenized a field at a time as it is asked for. */
export class Document {
  readonly #entry: Searchable;
  readonly #tokens: Partial<Record<Field, Tokens>> = {};
  readonly #tables: Partial<Record<Field, Map<number, number[]>>> = {};
  readonly #scans: Partial<Record<Field, number>> = {};

  constructor(entry: Searchable) {
    this.#entry = entry;
  }

  tokens(field: Field): Tokens {
    this.#tokens[field] ??= tokenize(textOf(this.#entry, field));
    return this.#tokens[field];
  }

  /** The indexes of the field's tokens that have this hash. */
  positions(field: Field, hash: number): number[] {
    const tokens = this.tokens(field);
    const scans = (this.#scans[field] ?? 0) + 1;
    this.#scans[field] = scans;
    if (scans > SCANS_BEFORE_TABLE) {
      this.#tables[field] ??= tableOf(tokens);
      return this.#tables[field].get(hash) ?? [];
    }
    const found = [];
    for (let index = 0; index < tokens.length; index++) if (tokens.hash(index) === hash) found.push(index);
    return found;
  }
}

function tableOf(tokens: Tokens): Map<number, number[]> {
  const table = new Map<number, number[]>();
  for (let index = 0; index < tokens.length; index++) append(table, tokens.hash(index), index);
  return table;
}
