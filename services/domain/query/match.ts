import { isHangul, isUnspaced } from "./characters.ts";
import type { Document, Field } from "./document.ts";
import { placesOfPrefix } from "./prefixes.ts";
import { QUERY_LIMITS, type Query, type Term, wholeWords } from "./query.ts";
import type { Tokens } from "./tokens.ts";

/** Where a term was found, in UTF-16 units of the field's text. */
export interface Hit {
  field: Field;
  start: number;
  end: number;
}

const DEFAULT_FIELDS: Field[] = ["title", "text"];
// The locale is fixed so that the host's never changes a match; the dictionaries go by script.
const segmenter = new Intl.Segmenter("en", { granularity: "word" });
// Segmenting takes quadratic time on Node 20, so only the surroundings of an edge are segmented.
const SEGMENT_WINDOW = 24;

const knownBreaks = new WeakMap<Tokens, Map<number, boolean>>();

/** The answer is kept, since it costs more than tokenizing a whole item, and many terms may ask for it. */
function isDictionaryBreak(tokens: Tokens, at: number): boolean {
  const known = knownBreaks.get(tokens) ?? new Map<number, boolean>();
  knownBreaks.set(tokens, known);
  if (!known.has(at)) {
    const from = Math.max(0, at - SEGMENT_WINDOW);
    known.set(
      at,
      segmenter.segment(tokens.text.slice(from, at + SEGMENT_WINDOW)).containing(at - from)?.index === at - from,
    );
  }
  return known.get(at) === true;
}

const gapBefore = (tokens: Tokens, index: number) => tokens.text.slice(tokens.end(index - 1), tokens.start(index));

/** Whether this token and the one before are single characters with nothing visible between them. */
function isJoined(tokens: Tokens, index: number): boolean {
  if (index <= 0 || index >= tokens.length || tokens.head(index) !== 0 || tokens.head(index - 1) !== 0) return false;
  return /^\u200b*$/.test(gapBefore(tokens, index));
}

/** Whether a word ends before this token. Korean attaches particles to its words, so there a word may end anywhere. */
function isEdge(tokens: Tokens, index: number, side: "start" | "end"): boolean {
  if (!isJoined(tokens, index)) return true;
  const [left, right] = [tokens.word(index - 1), tokens.word(index)];
  if (isHangul(left) && isHangul(right)) return side === "end";
  return !isUnspaced(left) || !isUnspaced(right) || isDictionaryBreak(tokens, tokens.start(index));
}

function hasWordsAt(term: Term, tokens: Tokens, first: number): boolean {
  const whole = wholeWords(term);
  if (first + term.words.length > tokens.length) return false;
  for (let index = 0; index < whole; index++) if (tokens.hash(first + index) !== term.tokens.hash(index)) return false;
  return term.words.every((word, index) => {
    const found = tokens.word(first + index);
    if (index < whole ? found !== word : !found.startsWith(word)) return false;
    return !isJoined(term.tokens, index) || isJoined(tokens, first + index);
  });
}

function hitAt(term: Term, field: Field, tokens: Tokens, first: number): Hit | null {
  if (!hasWordsAt(term, tokens, first)) return null;
  const { text } = tokens;
  const next = first + term.words.length;
  const [start, end] = [tokens.start(first), tokens.end(next - 1)];
  if (!text.endsWith(term.before, start) || !text.startsWith(term.after, end)) return null;
  if (field === "category" && text.slice(start, end).includes("\n")) return null;
  if (field === "site" && !`.${text.toLowerCase()}`.endsWith(`.${term.tokens.text}`)) return null;
  if (!isEdge(tokens, first, "start") || !(term.prefix || isEdge(tokens, next, "end"))) return null;
  return { field, start: start - term.before.length, end: end + term.after.length };
}

const FEW_PLACES = 4;

function placesOfWord(term: Term, index: number, document: Document, field: Field): number[] {
  if (index < wholeWords(term)) return document.positions(field, term.tokens.hash(index));
  return placesOfPrefix(document.tokens(field), term.words[index] ?? "", term.tokens.head(index));
}

/** Where the term could start, going by its first word, or if that is everywhere, by a rarer one. */
function candidatesOf(term: Term, document: Document, field: Field): number[] {
  let rarest = { places: placesOfWord(term, 0, document, field), index: 0 };
  for (let index = 1; index < term.words.length && rarest.places.length > FEW_PLACES; index++) {
    const places = placesOfWord(term, index, document, field);
    if (places.length < rarest.places.length) rarest = { places, index };
  }
  const { places, index } = rarest;
  return index === 0 ? places : places.filter((place) => place >= index).map((place) => place - index);
}

const fieldsOf = (term: Term) => (term.field ? [term.field] : DEFAULT_FIELDS);

/** The places in a field where the term starts before `until`, and `limit` of them at most. */
export function findIn(
  term: Term,
  document: Document,
  field: Field,
  limit: number,
  until = Number.POSITIVE_INFINITY,
): Hit[] {
  const hits: Hit[] = [];
  if (!fieldsOf(term).includes(field)) return hits;
  const tokens = document.tokens(field);
  for (const first of candidatesOf(term, document, field)) {
    if (hits.length >= limit || tokens.start(first) >= until) break;
    const hit = hitAt(term, field, tokens, first);
    if (hit) hits.push(hit);
  }
  return hits;
}

function firstHit(term: Term, document: Document): Hit | undefined {
  for (const field of fieldsOf(term)) {
    const [hit] = findIn(term, document, field, 1);
    if (hit) return hit;
  }
  return undefined;
}

/** The one judge of a match, for rules and for search. */
export function matches(query: Query, document: Document): boolean {
  switch (query.type) {
    case "term":
      return firstHit(query, document) !== undefined;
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

/** The words that these terms found, as the item spells them, unless that is longer than any term. */
export function wordsFound(terms: Term[], document: Document): string[] {
  const words = terms.flatMap((term) => {
    const hit = firstHit(term, document);
    if (!hit) return [];
    const found = document.tokens(hit.field).text.slice(hit.start, hit.end);
    return found.length > QUERY_LIMITS.termCharacters ? term.tokens.text : found;
  });
  return [...new Set(words)];
}
