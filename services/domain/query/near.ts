import type { Field } from "./document.ts";
import { type Findable, fieldsOf, type Hit, type Near, type Query, QueryError } from "./query.ts";
import type { Tokens } from "./tokens.ts";

export const fieldsSearched = (term: Findable): Field[] => (term.kind === "near" ? term.fields : fieldsOf(term.field));

function sideOf(query: Query, position: number): Findable[] {
  if (query.type === "or") return query.parts.flatMap((part) => sideOf(part, position));
  if (query.type === "term" && query.kind !== "fact") return [query];
  const advice = "such as (dam OR weir) NEAR/5 repair. To rule a pair out, write NOT (dam NEAR/5 beaver)";
  throw new QueryError(`NEAR goes between words, phrases, or lists of them, ${advice}`, position);
}

function labelOf(side: Findable[]): string {
  const labels = side.map(({ label }) => label).join(" OR ");
  return side.length > 1 ? `(${labels})` : labels;
}

export function nearOf(first: Query, second: Query, distance: number, position: number): Near {
  const [left, right] = [sideOf(first, position), sideOf(second, position)];
  const rightFields = right.flatMap(fieldsSearched);
  const fields = [...new Set(left.flatMap(fieldsSearched))].filter((field) => rightFields.includes(field));
  if (fields.length === 0) throw new QueryError("The two sides of NEAR must be in the same field", position);
  const label = `${labelOf(left)} NEAR/${distance} ${labelOf(right)}`;
  return { type: "term", kind: "near", label, sides: [left, right], distance, fields };
}

/** Those of the hits that have one of the others before or after them, within the distance. */
function accompanied(hits: Hit[], others: Hit[], distance: number, tokens: Tokens): Hit[] {
  const firsts = new Set(others.map(({ start }) => tokens.indexAt(start)));
  const lasts = new Set(others.map(({ end }) => tokens.indexAt(end - 1)));
  return hits.filter(({ start, end }) => {
    const [first, last] = [tokens.indexAt(start), tokens.indexAt(end - 1)];
    for (let step = 1; step <= distance + 1; step++)
      if (firsts.has(last + step) || lasts.has(first - step)) return true;
    return false;
  });
}

/** The hits of both sides that are near one of the other side, in order. */
export function pairedHits(left: Hit[], right: Hit[], distance: number, tokens: Tokens): Hit[] {
  const paired = [...accompanied(left, right, distance, tokens), ...accompanied(right, left, distance, tokens)];
  return paired.sort((a, b) => a.start - b.start);
}
