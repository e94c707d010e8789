import type { Inflected } from "./forms.ts";
import { pairHash } from "./keys.ts";
import { MIN_LITERAL } from "./pattern-needs.ts";
import { wholeWords } from "./phrase.ts";
import { bothSides, type Fact, type Near, type Pattern, type Phrase, type Query, type Term } from "./query.ts";

export type FactName = "anything" | "source" | "tag" | "language";

/** Something that an item must have for a query to match, and that is quick to look for. Equal anchors share a key. */
export type Anchor =
  /** The hash of a word, or of two neighbours, and then each of theirs. */
  | { kind: "word"; key: number }
  | { kind: "pair"; key: number; words: [number, number] }
  | { kind: "prefix" | "literal" | "link"; key: string }
  | { kind: "fact"; key: string; field: FactName; value: string | number }
  | { kind: "forms"; key: string; inflected: Inflected }
  | { kind: "pattern"; key: string; pattern: Pattern };

/** An item that matches has one of the anchors. The cost is lower for those that fewer items are likely to have. */
export interface Choice {
  anchors: Anchor[];
  cost: number;
}

/** Far above a word's, which is the number of queries that share it. */
export const COSTS = { literal: 2, source: 1e5, tag: 2e5, pattern: 1e7, language: 1e9, anything: 1e12 };

export const factAnchor = (field: FactName, value: string | number): Anchor => ({
  kind: "fact",
  key: `${field}:${value}`,
  field,
  value,
});
export const ALWAYS: Choice = { anchors: [factAnchor("anything", "")], cost: COSTS.anything };

const ofLetters = (letters: number, ...anchors: Anchor[]): Choice => ({ anchors, cost: 1 / (1 + letters) });

function phraseChoices(phrase: Phrase): Choice[] {
  const { tokens, words, spellings } = phrase;
  if (spellings.length > 0) {
    // The longest word of each spelling, or else the shortest.
    const sorted = spellings.map((spelling) => spelling.toSorted((a, b) => b.word.length - a.word.length));
    return (words.length > 1 ? [0, -1] : [0]).map((place) => {
      const chosen = sorted.flatMap((spelling) => spelling.at(place) ?? []);
      const anchors = chosen.map((inflected): Anchor => ({ kind: "forms", key: inflected.spelled, inflected }));
      return ofLetters(chosen[0]?.word.length ?? 0, ...anchors);
    });
  }
  const whole = words.slice(0, wholeWords(phrase));
  const prefixes = words.slice(whole.length).map((key) => ofLetters(key.length, { kind: "prefix", key }));
  if (whole.length === 1) return [ofLetters(whole.join("").length, { kind: "word", key: tokens.hash(0) }), ...prefixes];
  const pairs = whole.slice(1).map((word, index) =>
    ofLetters(word.length + (whole[index]?.length ?? 0), {
      kind: "pair",
      words: [tokens.hash(index), tokens.hash(index + 1)],
      key: pairHash(tokens.hash(index), tokens.hash(index + 1)),
    }),
  );
  return [...pairs, ...prefixes];
}

function factChoice({ field, values }: Fact): Choice {
  if (field !== "url") return { anchors: values.map((value) => factAnchor(field, value)), cost: COSTS[field] };
  if (values.some(({ length }) => length < MIN_LITERAL)) return ALWAYS;
  return { anchors: values.map((key) => ({ kind: "link", key })), cost: COSTS.literal };
}

function patternChoice(pattern: Pattern): Choice {
  if (pattern.literals)
    return { anchors: pattern.literals.map((key) => ({ kind: "literal", key })), cost: COSTS.literal };
  return { anchors: [{ kind: "pattern", key: pattern.regex.pattern(), pattern }], cost: COSTS.pattern };
}

/** Any one of these would do for the term. */
export function choicesOf(term: Exclude<Term, Near>): Choice[] {
  if (term.kind === "phrase") return phraseChoices(term);
  return [term.kind === "fact" ? factChoice(term) : patternChoice(term)];
}

export const cheapestFirst = (choices: Choice[]): Choice[] => choices.toSorted((a, b) => a.cost - b.cost);

/**
 * Each choice that would do for the query. `shares` counts the terms that have each anchor: a word that many rules name
 * is likely to be a common one.
 */
export function choose(query: Query, shares: Map<Anchor["key"], number>): Choice[] {
  if (query.type === "not") return [];
  if (query.type === "term") {
    if (query.kind === "near") return choose(bothSides(query), shares);
    return choicesOf(query).map(({ anchors, cost }) => ({
      anchors,
      cost: anchors.reduce((sum, { key }) => sum + (shares.get(key) ?? 0), cost),
    }));
  }
  if (query.type === "and") return query.parts.flatMap((part) => choose(part, shares));
  const best = query.parts.map((part) => cheapestFirst(choose(part, shares))[0] ?? ALWAYS);
  return [{ anchors: best.flatMap(({ anchors }) => anchors), cost: best.reduce((sum, { cost }) => sum + cost, 0) }];
}
