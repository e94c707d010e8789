import { isHangul, isUnspaced, withoutAccents } from "./characters.ts";
import type { Document, Field } from "./document.ts";
import { placesOfSpelling } from "./forms.ts";
import { wholeWords } from "./phrase.ts";
import { placesOfPrefix } from "./prefixes.ts";
import type { Hit, Phrase } from "./query.ts";
import type { Tokens } from "./tokens.ts";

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

/** Whether this token and the one before are single characters with nothing visible between them. */
function isJoined(tokens: Tokens, index: number): boolean {
  if (index <= 0 || index >= tokens.length || tokens.head(index) !== 0 || tokens.head(index - 1) !== 0) return false;
  return /^\u200b*$/.test(tokens.gapBefore(index));
}

/** Whether a word ends before this token. Korean attaches particles to its words, so there a word may end anywhere. */
function isEdge(tokens: Tokens, index: number, side: "start" | "end"): boolean {
  if (!isJoined(tokens, index)) return true;
  const [left, right] = [tokens.word(index - 1), tokens.word(index)];
  if (isHangul(left) && isHangul(right)) return side === "end";
  return !isUnspaced(left) || !isUnspaced(right) || isDictionaryBreak(tokens, tokens.start(index));
}

const hasCase = (spelled: string, cased: string) => withoutAccents(spelled).startsWith(cased);

function hasWordsAt(term: Phrase, tokens: Tokens, first: number): boolean {
  const whole = wholeWords(term);
  if (first + term.words.length > tokens.length) return false;
  for (let index = 0; index < whole; index++) if (tokens.hash(first + index) !== term.tokens.hash(index)) return false;
  return term.words.every((word, index) => {
    const found = tokens.word(first + index);
    if (index < whole ? found !== word : !found.startsWith(word)) return false;
    if (term.cased && !hasCase(tokens.spelled(first + index), term.cased[index] ?? "")) return false;
    return !isJoined(term.tokens, index) || isJoined(tokens, first + index);
  });
}

function hitAt(term: Phrase, field: Field, tokens: Tokens, first: number): Hit | null {
  if (!hasWordsAt(term, tokens, first)) return null;
  const { text } = tokens;
  const next = first + term.words.length;
  const [start, end] = [tokens.start(first), tokens.end(next - 1)];
  if (!text.endsWith(term.before, start) || !text.startsWith(term.after, end)) return null;
  if (field === "site" && !`.${text.toLowerCase()}`.endsWith(`.${term.tokens.text}`)) return null;
  if (!isEdge(tokens, first, "start") || !(term.prefix || isEdge(tokens, next, "end"))) return null;
  return { term, field, start: start - term.before.length, end: end + term.after.length };
}

const FEW_PLACES = 4;

function placesOfWord(term: Phrase, index: number, document: Document, field: Field): number[] {
  if (index < wholeWords(term)) return document.positions(field, term.tokens.hash(index));
  return placesOfPrefix(document.tokens(field), term.words[index] ?? "", term.tokens.head(index));
}

/** Where the term could start, going by its first word, or if that is everywhere, by a rarer one. */
function candidatesOf(term: Phrase, document: Document, field: Field): number[] {
  let rarest = { places: placesOfWord(term, 0, document, field), index: 0 };
  for (let index = 1; index < term.words.length && rarest.places.length > FEW_PLACES; index++) {
    const places = placesOfWord(term, index, document, field);
    if (places.length < rarest.places.length) rarest = { places, index };
  }
  const { places, index } = rarest;
  return index === 0 ? places : places.filter((place) => place >= index).map((place) => place - index);
}

/** The first `limit` places where the phrase stands, in order. With word forms, as many for each spelling. */
export function findPhrase(term: Phrase, document: Document, field: Field, limit: number): Hit[] {
  const tokens = document.tokens(field);
  const hits: Hit[] = [];
  // A field of several values has one on each line.
  const isWhole = ({ start, end }: Hit) =>
    field === "title" || field === "text" || !tokens.text.slice(start, end).includes("\n");
  if (term.spellings.length === 0) {
    for (const first of candidatesOf(term, document, field)) {
      const hit = hitAt(term, field, tokens, first);
      if (hit && isWhole(hit) && hits.push(hit) >= limit) break;
    }
    return hits;
  }
  for (const spelling of term.spellings) {
    const enough = hits.length + limit;
    for (const [first, next] of placesOfSpelling(spelling, document, field)) {
      const hit = { term, field, start: tokens.start(first), end: tokens.end(next - 1) };
      if (isWhole(hit) && hits.push(hit) >= enough) break;
    }
  }
  return hits.sort((a, b) => a.start - b.start);
}
