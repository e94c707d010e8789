import type { Document } from "./document.ts";
import { checkLength, quotedIfSpaced } from "./phrase.ts";
import { allTermsOf, type Fact, type FactField, type Query, QueryError } from "./query.ts";

export const ANYTHING: Fact = { type: "term", kind: "fact", label: "anything", field: "anything", values: [""] };

const lowerAscii = (text: string) => text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());

/** pt_BR is both pt-br and pt. */
export function languageCodesOf(declared: string | null | undefined): string[] {
  const parts = declared?.toLowerCase().split(/[-_]/) ?? [];
  return parts.map((_, index) => parts.slice(0, index + 1).join("-"));
}

function languageOf(typed: string, position: number): string[] {
  const codes = languageCodesOf(typed);
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  if (/^[a-z]{2,3}([-_][a-z\d]{2,8})*$/i.test(typed) && names.of(codes[0] ?? "")) {
    // Feeds say de, where people may write deu or ger.
    return [[new Intl.Locale(codes[0] ?? "").language, ...typed.toLowerCase().split(/[-_]/).slice(1)].join("-")];
  }
  throw new QueryError("language: takes a language's code, such as language:de or language:pt-BR", position);
}

const VALUES: Record<FactField, (typed: string, position: number) => string[]> = {
  // A browser shows a link's letters, where a feed may give their escapes.
  url: (typed) => [...new Set([typed, typed.toWellFormed().replace(/[^!-~]+/g, encodeURIComponent)].map(lowerAscii))],
  language: languageOf,
  tag: (typed) => [typed.replace(/\s+/g, " ").toLowerCase()],
};

export function factOf(field: FactField, typed: string, position: number): Fact {
  checkLength(typed, position);
  if (!/^\P{Cc}+$/u.test(typed)) throw new QueryError(`${field}: needs some text, on one line`, position);
  const label = `${field}:${quotedIfSpaced(typed)}`;
  return { type: "term", kind: "fact", label, field, values: VALUES[field](typed, position) };
}

export const hasTag = ({ values }: Fact, tags: readonly string[]): boolean =>
  tags.some((tag) => values.includes(tag.toLowerCase()));

export const tagsNamedIn = (query: Query): string[] =>
  allTermsOf(query).flatMap((term) => (term.kind === "fact" && term.field === "tag" ? term.values : []));

export function holds(fact: Fact, document: Document): boolean {
  switch (fact.field) {
    case "anything":
      return true;
    case "tag":
      return hasTag(fact, document.tags);
    case "language":
      return languageCodesOf(document.language).some((code) => fact.values.includes(code));
    case "url":
      return fact.values.some((value) => lowerAscii(document.url).includes(value));
  }
}
