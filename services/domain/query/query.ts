import type { RE2JS } from "re2js";
import type { Field } from "./document.ts";
import type { Spelling } from "./forms.ts";
import type { Tokens } from "./tokens.ts";

/** What every term has. */
interface Labelled {
  type: "term";
  /** As it was typed, for messages. */
  label: string;
}

/** The field that a term is limited to; null for the title or the text. */
export type TermField = Exclude<Field, "text"> | null;

export const FACT_FIELDS = ["url", "language", "tag"] as const;
export type FactField = (typeof FACT_FIELDS)[number];

/** A word, or several in a row. */
export interface Phrase extends Labelled {
  kind: "phrase";
  field: TermField;
  tokens: Tokens;
  words: string[];
  /** The words with their capitals, if those count. */
  cased: string[] | null;
  /** The last word may go on. */
  prefix: boolean;
  /** Signs that must touch the words, as in #launch, $5 and Disney+. */
  before: string;
  after: string;
  /** With word forms, the other ways in which it is found. */
  spellings: Spelling[];
}

/** A regular expression. RE2 runs it in time that grows only with the text's length times the pattern's size. */
export interface Pattern extends Labelled {
  kind: "pattern";
  field: TermField;
  position: number;
  regex: RE2JS;
  /** Every match has one of these pieces of text. */
  literals: string[] | null;
  /**
   * Finds a part of every match, many times as fast as the pattern itself. It has no repetition, so JavaScript's own
   * engine runs it in linear time too.
   */
  screen: RegExp | null;
}

/** One of the first side's terms and one of the second's, in either order, with at most `distance` words between. */
export interface Near extends Labelled {
  kind: "near";
  sides: [Findable[], Findable[]];
  distance: number;
  /** Those in which both sides can be found. */
  fields: Field[];
}

/** Something that is true of an item as a whole, and stands nowhere in its words. Any one of the values will do. */
export interface Fact extends Labelled {
  kind: "fact";
  field: FactField | "anything";
  values: string[];
}

/** A term that is found at some place in an item's text. */
export type Findable = Phrase | Pattern | Near;
export type Term = Findable | Fact;
export type Query = Term | { type: "and" | "or"; parts: Query[] } | { type: "not"; part: Query };

/** Where a term was found, in UTF-16 units of the field's text. */
export interface Hit {
  term: Phrase | Pattern;
  field: Field;
  start: number;
  end: number;
}

export const QUERY_LIMITS = {
  characters: 10_000,
  terms: 1000,
  termCharacters: 200,
  depth: 20,
  patterns: 20,
  distance: 100,
} as const;

export class QueryError extends Error {
  /** Counted in characters, from 1. */
  readonly position: number;
  readonly reason: string;
  /** Set if the mistake is in one of a rule's lists of keywords. */
  readonly list: string | undefined;

  constructor(reason: string, position: number, list?: string) {
    super(`${reason} (at position ${position})`);
    this.name = "QueryError";
    this.position = position;
    this.reason = reason;
    this.list = list;
  }
}

const DEFAULT_FIELDS: Field[] = ["title", "text"];
export const fieldsOf = (field: TermField): Field[] => (field ? [field] : DEFAULT_FIELDS);

export function combine(type: "and" | "or", parts: Query[]): Query {
  return parts.length === 1 && parts[0] ? parts[0] : { type, parts };
}

export function negate(query: Query): Query {
  return query.type === "not" ? query.part : { type: "not", part: query };
}

/** Whether every match has some term of the query, which does more than rule items out. */
export function needsATerm(query: Query): boolean {
  if (query.type === "term") return true;
  if (query.type === "not") return false;
  return query.type === "and" ? query.parts.some(needsATerm) : query.parts.every(needsATerm);
}

/** The terms that count for a match, or with `wanted` false, those that count against it. */
export function termsOf(query: Query, wanted = true): Term[] {
  if (query.type === "term") return wanted ? [query] : [];
  if (query.type === "not") return termsOf(query.part, !wanted);
  return query.parts.flatMap((part) => termsOf(part, wanted));
}

export const allTermsOf = (query: Query): Term[] => [...termsOf(query), ...termsOf(query, false)];

/** A term, or for NEAR, those on its two sides. */
export const leavesOf = (term: Term): Exclude<Term, Near>[] =>
  term.kind === "near" ? term.sides.flat().flatMap(leavesOf) : [term];

/** What a match has, wherever it stands: something of each side. */
export const bothSides = ({ sides }: Near): Query => ({ type: "and", parts: sides.map((side) => combine("or", side)) });
