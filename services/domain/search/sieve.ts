import { hasTag } from "../query/facts.ts";
import { bothSides, type Near, type Query, type Term } from "../query/query.ts";

/**
 * What a query needs that the index has no keys for. In each list that is not null, a match has one of the pieces of text,
 * in one case or another. The database can so pass over most candidates without sending them.
 */
export type Sieve = Record<"url" | "language" | "text", string[] | null>;

function needed(query: Query, piecesOf: (term: Exclude<Term, Near>) => string[] | null): string[] | null {
  if (query.type === "not") return null;
  if (query.type === "term") return query.kind === "near" ? needed(bothSides(query), piecesOf) : piecesOf(query);
  const parts = query.parts.map((part) => needed(part, piecesOf));
  if (query.type === "and") return parts.find((part) => part !== null) ?? null;
  return parts.every((part) => part !== null) ? parts.flat() : null;
}

export function sieveOf(query: Query): Sieve | null {
  const valuesOf = (field: string) =>
    needed(query, (term) => (term.kind === "fact" && term.field === field ? term.values : null));
  const sieve = {
    url: valuesOf("url"),
    language: valuesOf("language")?.map((code) => code.replace(/-.*/, "")) ?? null,
    text: needed(query, (term) => (term.kind === "pattern" && term.field === null ? term.literals : null)),
  };
  return Object.values(sieve).some(Boolean) ? sieve : null;
}

/** Whether an item of a source with these tags could match, or with `wanted` false, could fail to. */
export function allowsTags(query: Query, tags: string[], wanted = true): boolean {
  if (query.type === "not") return allowsTags(query.part, tags, !wanted);
  if (query.type === "term") return query.kind !== "fact" || query.field !== "tag" || hasTag(query, tags) === wanted;
  const allows = (part: Query) => allowsTags(part, tags, wanted);
  return (query.type === "and") === wanted ? query.parts.every(allows) : query.parts.some(allows);
}
