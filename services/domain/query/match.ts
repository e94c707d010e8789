import type { Document, Field } from "./document.ts";
import { holds } from "./facts.ts";
import { findPhrase } from "./find-phrase.ts";
import { fieldsSearched, pairedHits } from "./near.ts";
import { occursIn, placesOfPattern } from "./pattern.ts";
import type { Findable, Hit, Query, Term } from "./query.ts";

/** The places where the term stands in a field, in order. It may stop looking once it has `limit` of them. */
export function findIn(term: Findable, document: Document, field: Field, limit = Number.POSITIVE_INFINITY): Hit[] {
  if (!fieldsSearched(term).includes(field)) return [];
  if (term.kind === "phrase") return findPhrase(term, document, field, limit);
  if (term.kind === "near") {
    const hitsOf = (side: Findable[]) => side.flatMap((part) => findIn(part, document, field));
    const left = hitsOf(term.sides[0]);
    return left.length > 0 ? pairedHits(left, hitsOf(term.sides[1]), term.distance, document.tokens(field)) : [];
  }
  const hits: Hit[] = [];
  for (const [start, end] of placesOfPattern(term, document.text(field))) {
    if (hits.push({ term, field, start, end }) >= limit) break;
  }
  return hits;
}

function isFound(term: Term, document: Document): boolean {
  if (term.kind === "fact") return holds(term, document);
  return fieldsSearched(term).some((field) =>
    term.kind === "pattern" ? occursIn(term, document.text(field)) : findIn(term, document, field, 1).length > 0,
  );
}

/** The one judge of a match, for rules and for search. */
export function matches(query: Query, document: Document): boolean {
  switch (query.type) {
    case "term":
      return isFound(query, document);
    case "not":
      return !matches(query.part, document);
    case "and":
      return query.parts.every((part) => matches(part, document));
    case "or":
      return query.parts.some((part) => matches(part, document));
  }
}

/** The terms that make the query match; none if it does not. */
export function matchedTerms(query: Query, document: Document): Term[] {
  if (query.type === "not") return [];
  if (query.type !== "or" && !matches(query, document)) return [];
  return query.type === "term" ? [query] : query.parts.flatMap((part) => matchedTerms(part, document));
}
