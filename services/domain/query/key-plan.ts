import type { Spelling } from "./forms.ts";
import {
  characterPairKey,
  HEADS,
  HINTS,
  hintOf,
  LETTERS_AFTER_SHORTEST_PREFIX,
  SALTS,
  wordKey,
  wordPairKey,
} from "./keys.ts";
import { endsInPartialWord, wholeWords } from "./phrase.ts";
import { MIN_PREFIX_LETTERS, openHeadBits } from "./prefixes.ts";
import { bothSides, type Phrase, type Query, type TermField } from "./query.ts";
import { STEM_LETTERS, type Tokens, tokenize } from "./tokens.ts";

export interface KeyRange {
  type: "keys";
  from: number;
  to: number;
  /** Which of the keys between them count, if not all. Ranges with the same ends must agree on this. */
  accepts?: (key: number) => boolean;
}

/** The keys that every match has. */
export type KeyPlan = KeyRange | { type: "and" | "or"; parts: KeyPlan[] };

const only = (key: number): KeyRange => ({ type: "keys", from: key, to: key });
/** Each key is a read in every segment, and a few already leave almost nothing but matches. */
const KEYS_PER_TERM = 6;

export const EVERY_ITEM: KeyPlan = { type: "and", parts: [] };

/** For the words that start with the last of these tokens. */
function planPrefix(tokens: Tokens, field: TermField): KeyPlan {
  const last = tokens.length - 1;
  if (tokens.stem(last) !== 0) return only(wordKey(tokens.stem(last), SALTS.stem));
  const from = HEADS | tokens.head(last);
  const longer: KeyRange = { type: "keys", from, to: from + (1 << openHeadBits(tokens.word(last).length)) - 1 };
  if (tokens.head(last) & LETTERS_AFTER_SHORTEST_PREFIX) return longer;
  return { type: "or", parts: [longer, planWord(tokens, field)] };
}

const planWord = (tokens: Tokens, field: TermField) =>
  only(wordKey(tokens.hash(tokens.length - 1), SALTS[field ?? "text"]));

/** For the words that start with the root, and the pairs that do so but for a hyphen. */
function planRoot(root: string, field: TermField): KeyPlan {
  const letters = [...root].slice(0, STEM_LETTERS);
  const startingWith = (text: string) =>
    text.length < MIN_PREFIX_LETTERS ? EVERY_ITEM : planPrefix(tokenize(text), field);
  const split = letters.slice(1).map((_, at): KeyPlan => {
    const [first, rest] = [letters.slice(0, at + 1).join(""), [...root].slice(at + 1).join("")];
    return { type: "and", parts: [planWord(tokenize(first), field), startingWith(rest)] };
  });
  return { type: "or", parts: [startingWith(root), ...split] };
}

/** A word takes some ten keys, so only the two that are likely to be rarest count. */
function planSpelling(spelling: Spelling, field: TermField): KeyPlan {
  const rarest = spelling.toSorted((a, b) => b.word.length - a.word.length).slice(0, 2);
  return {
    type: "and",
    parts: rarest.map(({ roots }) => ({ type: "or", parts: roots.map((root) => planRoot(root, field)) })),
  };
}

/** A literal may begin in the middle of a word, so only the words after its first are sure to begin as they seem. */
function planLiteral(literal: string, field: TermField): KeyPlan {
  const words = literal.match(/(?<=[ ,:/-])[a-z]{3,}/gi) ?? [];
  return { type: "and", parts: words.map((word) => planPrefix(tokenize(word), field)) };
}

/** For the token at `index` and the one before it, between whichever of the phrase's `whole` words stand beside them. */
function planPair(tokens: Tokens, index: number, whole: number): KeyRange {
  const [first, second] = [tokens.hash(index - 1), tokens.hash(index)];
  if ((tokens.head(index - 1) | tokens.head(index)) === 0) return only(characterPairKey(first, second));
  const [before, after] = [index - 2, index + 1].map((at) => (at >= 0 && at < whole ? hintOf(tokens.hash(at)) : null));
  return {
    type: "keys",
    from: wordPairKey(first, second, before ?? 0, after ?? 0),
    to: wordPairKey(first, second, before ?? HINTS - 1, after ?? HINTS - 1),
    accepts: (key) => after === null || key % HINTS === after,
  };
}

function planPhrase(term: Phrase): KeyPlan {
  const { tokens, words, field } = term;
  if (term.spellings.length > 0) return { type: "or", parts: term.spellings.map((one) => planSpelling(one, field)) };
  const partial = endsInPartialWord(term);
  const longestFirst = words
    .slice(0, wholeWords(term))
    .map((word, index) => ({ index, length: word.length }))
    .sort((a, b) => b.length - a.length);
  const parts = longestFirst.flatMap(({ index }) => [
    only(wordKey(tokens.hash(index), SALTS[field ?? "text"])),
    ...(index > 0 ? [planPair(tokens, index, wholeWords(term))] : []),
  ]);
  return { type: "and", parts: [...parts.slice(0, KEYS_PER_TERM), ...(partial ? [planPrefix(tokens, field)] : [])] };
}

/** NOT is left to the matcher: since keys collide, having a word's key does not prove having the word. */
export function planKeys(query: Query): KeyPlan {
  if (query.type === "not") return EVERY_ITEM;
  if (query.type !== "term") return { type: query.type, parts: query.parts.map(planKeys) };
  if (query.kind === "phrase") return planPhrase(query);
  if (query.kind === "near") return planKeys(bothSides(query));
  if (query.kind === "fact" || !query.literals) return EVERY_ITEM;
  return { type: "or", parts: query.literals.map((literal) => planLiteral(literal, query.field)) };
}

export const nameOfRange = ({ from, to }: KeyRange): string => `${from}-${to}`;

/** Each range once. */
export function rangesOf(plan: KeyPlan): KeyRange[] {
  if (plan.type === "keys") return [plan];
  return [...new Map(plan.parts.flatMap(rangesOf).map((range) => [nameOfRange(range), range])).values()];
}
