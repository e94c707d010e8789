import type { Field } from "./document.ts";
import { type Tokens, tokenize } from "./tokens.ts";

/** A word or a phrase. */
export interface Term {
  type: "term";
  /** As it was typed, for messages. */
  label: string;
  /** Null for the title or the text. */
  field: Exclude<Field, "text"> | null;
  tokens: Tokens;
  words: string[];
  /** The last word may go on. */
  prefix: boolean;
  /** Signs that must touch the words, as in #launch, $5 and Disney+. */
  before: string;
  after: string;
}

export type Query = Term | { type: "and" | "or"; parts: Query[] } | { type: "not"; part: Query };

export const QUERY_LIMITS = { characters: 10_000, terms: 1000, termCharacters: 200, depth: 20 } as const;
export const MIN_PREFIX_LETTERS = 2;

export class QueryError extends Error {
  /** Counted in characters, from 1. */
  readonly position: number;

  constructor(reason: string, position: number) {
    super(`${reason} (at position ${position})`);
    this.name = "QueryError";
    this.position = position;
  }
}

function hostOf(text: string, position: number): string {
  const address = /^https?:\/\//i.test(text) ? text : `http://${text.replace(/^\*?\./, "")}`;
  const url = URL.canParse(address) ? new URL(address) : null;
  if (url?.pathname !== "/" || url.search || url.hostname.includes("*")) {
    throw new QueryError("site: takes a host name, such as site:example.com", position);
  }
  return url.hostname.replace(/^www\./, "");
}

/** Reads a word or phrase, which may end in `*`. `position` is where it stands in its query. */
export function termOf(typed: string, field: Term["field"], position: number): Term {
  const trimmed = typed.trim();
  if ([...trimmed].length > QUERY_LIMITS.termCharacters) {
    throw new QueryError(`A word or phrase may have ${QUERY_LIMITS.termCharacters} characters at most`, position);
  }
  const text = field === "site" ? hostOf(trimmed, position) : trimmed;
  const tokens = tokenize(text);
  const last = tokens.length - 1;
  if (last < 0) throw new QueryError(`There is no letter or digit to look for in "${trimmed}"`, position);
  const words = Array.from({ length: tokens.length }, (_, index) => tokens.word(index));
  const lead = text.slice(0, tokens.start(0));
  const tail = text.slice(tokens.end(last));
  if (lead.endsWith("*")) throw new QueryError("A * can only end a word", position);
  const prefix = tail.startsWith("*");
  if (prefix && tokens.head(last) !== 0 && !/^[\p{L}\p{N}]{2}|^\p{L}\p{M}/u.test(words[last] ?? "")) {
    throw new QueryError(`A * needs ${MIN_PREFIX_LETTERS} letters or digits before it`, position);
  }
  const label = /\s/.test(trimmed) ? `"${trimmed}"` : trimmed;
  return {
    type: "term",
    label: field ? `${field}:${label}` : label,
    field,
    tokens,
    words,
    prefix,
    before: /(?:[#@\p{Sc}]|(?<!\.)\.)$/u.exec(lead)?.[0] ?? "",
    after: /^[+#%]+/.exec(tail)?.[0] ?? "",
  };
}

/** Whether the last word stands for all that start with it. In a script without spaces it is one whole character. */
export const endsInPartialWord = (term: Term): boolean => term.prefix && term.tokens.head(term.tokens.length - 1) !== 0;

export const wholeWords = (term: Term): number => term.words.length - (endsInPartialWord(term) ? 1 : 0);

export function combine(type: "and" | "or", parts: Query[]): Query {
  return parts.length === 1 && parts[0] ? parts[0] : { type, parts };
}

export function negate(query: Query): Query {
  return query.type === "not" ? query.part : { type: "not", part: query };
}

/** Whether every match holds some word of the query. Only then can an index find the matches. */
export function needsAWord(query: Query): boolean {
  if (query.type === "term") return true;
  if (query.type === "not") return false;
  return query.type === "and" ? query.parts.some(needsAWord) : query.parts.every(needsAWord);
}

/** The terms that count for a match, or with `wanted` false, those that count against it. */
export function termsOf(query: Query, wanted = true): Term[] {
  if (query.type === "term") return wanted ? [query] : [];
  if (query.type === "not") return termsOf(query.part, !wanted);
  return query.parts.flatMap((part) => termsOf(part, wanted));
}
