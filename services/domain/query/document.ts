import type { Details, Extras, Item } from "../../../schemas/item.ts";
import { append } from "../keyed-lists.ts";
import { articleUrlOf } from "../links/unwrap.ts";
import { guessLanguage } from "./stems.ts";
import { type Tokens, tokenize } from "./tokens.ts";

export const FIELDS = ["title", "text", "author", "category", "site"] as const;
export type Field = (typeof FIELDS)[number];

/** Rules and search read this much of an item's text, in UTF-16 units: some 80,000 words. */
const SEARCHED_TEXT_LIMIT = 500_000;

/** The parts of an item that words are looked for in. */
export interface Searchable {
  item: Pick<Item, "title" | "summary" | "author" | "url">;
  details: (Pick<Details, "text" | "categories"> & Partial<Pick<Details, "language">>) | null;
  extras?: Extras | undefined;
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
  author: ({ item, extras }) => [...new Set([item.author ?? [], extras?.authors ?? []].flat())].join("\n"),
  category: ({ details }) => details?.categories.join("\n") ?? "",
  site: (entry) => HOST.exec(articleUrlOf(entry) ?? "")?.[1] ?? "",
};

export const textOf = (entry: Searchable, field: Field): string => READERS[field](entry);

/** After this many passes over a field, a table of its words' positions has paid for itself. */
const SCANS_BEFORE_TABLE = 32;

const GUESSED_FROM = 400;

/** An item, tokenized a field at a time as it is asked for. */
export class Document {
  /** Its source's. */
  readonly tags: readonly string[];
  readonly #entry: Searchable;
  readonly #texts: Partial<Record<Field, string>> = {};
  readonly #tokens: Partial<Record<Field, Tokens>> = {};
  readonly #tables: Partial<Record<Field, Map<number, number[]>>> = {};
  readonly #scans: Partial<Record<Field, number>> = {};
  #wordsLanguage: string | undefined;

  constructor(entry: Searchable, tags: readonly string[] = []) {
    this.#entry = entry;
    this.tags = tags;
  }

  get url(): string {
    return this.#entry.item.url ?? "";
  }

  /** As its feed declares it. */
  get language(): string | null {
    return this.#entry.details?.language ?? null;
  }

  /** The code of the language whose word forms count: the declared one, or else a guess. */
  get wordsLanguage(): string {
    this.#wordsLanguage ??=
      /^[a-z]{2,3}(?![a-z])/i.exec(this.language ?? "")?.[0].toLowerCase() ??
      guessLanguage(`${this.text("title")} ${this.text("text").slice(0, GUESSED_FROM)}`);
    return this.#wordsLanguage;
  }

  text(field: Field): string {
    this.#texts[field] ??= textOf(this.#entry, field);
    return this.#texts[field];
  }

  tokens(field: Field): Tokens {
    this.#tokens[field] ??= tokenize(this.text(field));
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
