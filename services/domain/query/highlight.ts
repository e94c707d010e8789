import type { Document, Field } from "./document.ts";
import { findableOf, phrasesOf, wholeWordAt, wordsFound } from "./evidence.ts";
import { findIn, matchedTerms } from "./match.ts";
import type { Findable, Hit, Query } from "./query.ts";

/** A run of plain text. Marks travel as data, so that no client has to read a feed's text as markup. */
export interface Span {
  text: string;
  marked: boolean;
}

export interface Highlight {
  words: string[];
  title: Span[];
  /** The text around the first match in it, or else its start. */
  excerpt: Span[];
}

const HITS_PER_TERM = 20;
const EXCERPT_LEAD = 80;
const EXCERPT_LENGTH = 280;

const marks = (term: Findable, document: Document, field: Field) =>
  findIn(term, document, field, HITS_PER_TERM).map((hit) => wholeWordAt(hit, document));

function spansOf(text: string, hits: Hit[], from: number, to: number): Span[] {
  const spans: Span[] = [];
  let at = from;
  const extendTo = (end: number, marked: boolean) => {
    if (end <= at) return;
    spans.push({ text: text.slice(at, end), marked });
    at = end;
  };
  for (const hit of hits.toSorted((a, b) => a.start - b.start)) {
    extendTo(hit.start, false);
    extendTo(hit.end, true);
  }
  extendTo(to, false);
  return spans;
}

function excerptOf(terms: Findable[], document: Document): Span[] {
  const tokens = document.tokens("text");
  const wordStartFrom = (offset: number) => {
    for (let index = 0; index < tokens.length; index++) if (tokens.start(index) >= offset) return tokens.start(index);
    return tokens.text.length;
  };
  const starts = terms.flatMap((term) => findIn(term, document, "text", 1)).map(({ start }) => start);
  const first = starts.length > 0 ? Math.min(...starts) : 0;
  const from = first > EXCERPT_LEAD ? Math.min(first, wordStartFrom(first - EXCERPT_LEAD)) : 0;
  const to = wordStartFrom(from + EXCERPT_LENGTH);
  const hits = terms.flatMap((term) => marks(term, document, "text")).filter(({ start }) => start < to);
  const ellipsis = (cut: boolean) => (cut ? [{ text: "…", marked: false }] : []);
  return [...ellipsis(from > 0), ...spansOf(tokens.text, hits, from, to), ...ellipsis(to < tokens.text.length)];
}

function highlightTerms(terms: Findable[], document: Document): Highlight {
  const inTitle = terms.flatMap((term) => marks(term, document, "title"));
  const { text: title } = document.tokens("title");
  return {
    words: wordsFound(terms, document),
    title: spansOf(title, inTitle, 0, title.length),
    excerpt: excerptOf(terms, document),
  };
}

export const highlight = (query: Query, document: Document): Highlight =>
  highlightTerms(findableOf(matchedTerms(query, document)), document);

/** For the words that an alert lists, whose rules may have changed since. */
export function highlightWords(words: string[], document: Document): Highlight {
  const distinct = [...new Set(words)];
  return { ...highlightTerms(phrasesOf(distinct), document), words: distinct };
}
