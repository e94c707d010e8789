import type { Document } from "./document.ts";
import { findTerm, type Hit, matchedTerms, wordsFound } from "./match.ts";
import { QUERY_LIMITS, type Query, type Term, termOf } from "./query.ts";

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

function spansOf(text: string, hits: Hit[], from: number, to: number): Span[] {
  const spans: Span[] = [];
  let at = from;
  const extendTo = (end: number, marked: boolean) => {
    if (end <= at) return;
    spans.push({ text: text.slice(at, end), marked });
    at = end;
  };
  for (const hit of hits.filter(({ start }) => start < to)) {
    extendTo(hit.start, false);
    extendTo(hit.end, true);
  }
  extendTo(to, false);
  return spans;
}

function excerptOf(document: Document, hits: Hit[]): Span[] {
  const tokens = document.tokens("text");
  const wordStartFrom = (offset: number) => {
    for (let index = 0; index < tokens.length; index++) if (tokens.start(index) >= offset) return tokens.start(index);
    return tokens.text.length;
  };
  const first = hits[0]?.start ?? 0;
  const from = first > EXCERPT_LEAD ? Math.min(first, wordStartFrom(first - EXCERPT_LEAD)) : 0;
  const to = wordStartFrom(from + EXCERPT_LENGTH);
  const ellipsis = (cut: boolean) => (cut ? [{ text: "…", marked: false }] : []);
  return [...ellipsis(from > 0), ...spansOf(tokens.text, hits, from, to), ...ellipsis(to < tokens.text.length)];
}

function highlightTerms(terms: Term[], document: Document): Highlight {
  const hits = terms.flatMap((term) => findTerm(term, document, HITS_PER_TERM)).sort((a, b) => a.start - b.start);
  const hitsIn = (field: Hit["field"]) => hits.filter((hit) => hit.field === field);
  const { text: title } = document.tokens("title");
  return {
    words: wordsFound(terms, document),
    title: spansOf(title, hitsIn("title"), 0, title.length),
    excerpt: excerptOf(document, hitsIn("text")),
  };
}

export const highlight = (query: Query, document: Document): Highlight =>
  highlightTerms(matchedTerms(query, document), document);

/** For the words that an alert lists, whose rules may have changed since. */
export function highlightWords(words: string[], document: Document): Highlight {
  const distinct = [...new Set(words)];
  const terms = distinct
    .filter((word) => word.length <= QUERY_LIMITS.termCharacters)
    .map((word) => termOf(word, null, 1));
  return { ...highlightTerms(terms, document), words: distinct };
}
