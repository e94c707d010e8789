import type { Inflected } from "./forms.ts";
import { pairHash } from "./keys.ts";
import { MIN_LITERAL } from "./pattern-needs.ts";
import { wholeWords } from "./phrase.ts";
import {
  bothSides,
  type Fact,
  type Near,
  needsATerm,
  type Pattern,
  type Phrase,
  type Query,
  type Term,
} from "./query.ts";

/** Something that an item must have for a query to match, and that is quick to look for. Equal anchors share a key. */
export type Anchor =
  /** The hash of a word, or of two neighbours. */
  | { kind: "words"; key: number }
  | { kind: "prefix" | "literal" | "link" | "fact"; key: string }
  | { kind: "forms"; key: string; inflected: Inflected }
  | { kind: "pattern"; key: string; pattern: Pattern };

/** An item that matches has one of the anchors. The cost is lower for those that fewer items are likely to have. */
export interface Choice {
  anchors: Anchor[];
  cost: number;
}

/** Far above a word's, which is the number of queries that share it. */
export const COSTS = { literal: 2, source: 1e5, tag: 2e5, pattern: 1e7, language: 1e9, anything: 1e12 };

export const factAnchor = (field: string, value: string | number): Anchor => ({
  kind: "fact",
  key: `${field}:${value}`,
});
const ALWAYS: Choice = { anchors: [factAnchor("anything", "")], cost: COSTS.anything };

const ofLetters = (letters: number, ...anchors: Anchor[]): Choice => ({ anchors, cost: 1 / (1 + letters) });

function phraseChoices(phrase: Phrase): Choice[] {
  const { tokens, words, spellings } = phrase;
  if (spellings.length > 0) {
    const longest = spellings.map((spelling) => spelling.reduce((a, b) => (b.word.length > a.word.length ? b : a)));
    const anchors = longest.map((inflected): Anchor => ({ kind: "forms", key: inflected.word, inflected }));
    return [ofLetters(longest[0]?.word.length ?? 0, ...anchors)];
  }
  const whole = words.slice(0, wholeWords(phrase));
  const prefixes = words.slice(whole.length).map((key) => ofLetters(key.length, { kind: "prefix", key }));
  if (whole.length === 1)
    return [ofLetters(whole.join("").length, { kind: "words", key: tokens.hash(0) }), ...prefixes];
  const pairs = whole.slice(1).map((word, index) =>
    ofLetters(word.length + (whole[index]?.length ?? 0), {
      kind: "words",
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

export const cheapest = (choices: Choice[]): Choice => choices.reduce((a, b) => (b.cost < a.cost ? b : a), ALWAYS);

/** `shares` counts the terms that have each anchor: a word that many rules name is likely to be a common one. */
export function choose(query: Query, shares: Map<Anchor["key"], number>): Choice {
  if (query.type === "not") return ALWAYS;
  if (query.type === "term") {
    if (query.kind === "near") return choose(bothSides(query), shares);
    return cheapest(
      choicesOf(query).map(({ anchors, cost }) => ({
        anchors,
        cost: anchors.reduce((sum, { key }) => sum + (shares.get(key) ?? 0), cost),
      })),
    );
  }
  const choices = query.parts.filter(needsATerm).map((part) => choose(part, shares));
  if (query.type === "and") return cheapest(choices);
  return { anchors: choices.flatMap(({ anchors }) => anchors), cost: choices.reduce((sum, { cost }) => sum + cost, 0) };
}
