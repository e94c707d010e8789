import { fold } from "./characters.ts";
import type { Document } from "./document.ts";
import { findIn, matchedTerms } from "./match.ts";
import { fieldsSearched } from "./near.ts";
import { PLAIN, phraseOf } from "./phrase.ts";
import { type Findable, type Hit, type Phrase, QUERY_LIMITS, type Query, QueryError, type Term } from "./query.ts";
import { sentenceAround } from "./sentence.ts";

/** Why an item matches, as a person is told. */
export interface Evidence {
  /** Whole, distinct, and as the item spells them. A rule that needs no word has none. */
  words: string[];
  /** The sentence of the text that holds the first of them; null if they are only in the title or another field. */
  sentence: string | null;
}

export const MOST_WORDS = 200;
const MOST_JOINED = 8;

export const findableOf = (terms: Term[]): Findable[] => terms.filter((term) => term.kind !== "fact");

/**
 * The hit with the rest of its word. Numbers belong to the name before them (CVE-2027-1234, v2.4.1), and a term that is
 * open at its end takes in whatever a hyphen joins on.
 */
export function wholeWordAt(hit: Hit, document: Document): Hit {
  const { term, field } = hit;
  if (field === "site") return hit;
  const tokens = document.tokens(field);
  const isOpen = term.kind === "pattern" || term.prefix;
  const isDigitAt = (at: number) => /\d/.test(tokens.text.charAt(at));
  const goesOn = (index: number) =>
    tokens.followsHyphen(index)
      ? isOpen || isDigitAt(tokens.start(index))
      : tokens.signBefore(index) === "." && isDigitAt(tokens.start(index)) && isDigitAt(tokens.end(index - 1) - 1);
  const first = tokens.indexAt(hit.start);
  let last = tokens.indexAt(hit.end - 1);
  const start = tokens.end(first) > hit.start ? tokens.start(first) : hit.start;
  if (tokens.end(last) < hit.end) return { ...hit, start };
  for (const most = last + MOST_JOINED; last < most && goesOn(last + 1); ) last++;
  return { ...hit, start, end: tokens.end(last) };
}

interface Finding {
  hit: Hit;
  word: string;
  /** The same for all the forms and cases of what a term names, and different for each word that it leaves open. */
  identity: string;
}

function* findings(terms: Findable[], document: Document): Generator<Finding> {
  for (const findable of terms) {
    for (const field of fieldsSearched(findable)) {
      const text = document.text(field);
      for (const found of findIn(findable, document, field)) {
        const { term } = found;
        const hit = wholeWordAt(found, document);
        const word = text.slice(hit.start, Math.min(hit.end, hit.start + QUERY_LIMITS.termCharacters));
        const isNamed = term.kind === "phrase" && !term.prefix;
        const identity = isNamed ? term.words.join(" ") + text.slice(found.end, hit.end) : word;
        yield { hit, word: word.trim().toWellFormed(), identity: fold(identity).replace(/[\s\p{Pd}]+/gu, " ") };
      }
    }
  }
}

function wordsOf(found: Finding[]): string[] {
  const words = new Map<string, string>();
  for (const { word } of found) {
    if (words.size >= MOST_WORDS) break;
    if (word !== "" && !words.has(word.toLowerCase())) words.set(word.toLowerCase(), word);
  }
  return [...words.values()];
}

function sentenceOf(found: Finding[], document: Document): string | null {
  const inText = found.flatMap(({ hit }) => (hit.field === "text" ? hit : []));
  if (inText.length === 0) return null;
  const { start, end } = inText.reduce((a, b) => (b.start < a.start ? b : a));
  return sentenceAround(document.text("text"), start, end);
}

/** The words that these terms find. A term such as tag:news, which has none, stands for itself. */
export function wordsFound(terms: Term[], document: Document): string[] {
  const facts = terms.filter(
    (term) => term.kind === "fact" && term.field !== "anything" && matchedTerms(term, document).length > 0,
  );
  return [...wordsOf([...findings(findableOf(terms), document)]), ...facts.map(({ label }) => label)];
}

export function evidenceOf(terms: Term[], document: Document): Evidence {
  const found = [...findings(findableOf(terms), document)];
  return { words: wordsOf(found), sentence: sentenceOf(found, document) };
}

/** What an edit adds to a match: null unless the query matches only now, or finds a word that it did not. New words lead. */
export function newEvidence(query: Query, document: Document, before: Document): Evidence | null {
  const [terms, earlierTerms] = [matchedTerms(query, document), matchedTerms(query, before)];
  if (terms.length === 0) return null;
  const known = new Set(Array.from(findings(findableOf(earlierTerms), before), ({ identity }) => identity));
  const found = [...findings(findableOf(terms), document)];
  const added = found.filter(({ identity }) => !known.has(identity));
  if (added.length === 0 && earlierTerms.length > 0) return null;
  return { words: wordsOf([...added, ...found]), sentence: sentenceOf(added, document) ?? sentenceOf(found, document) };
}

/** Terms that find the words of a stored alert again, whose rule may have changed since. */
export function phrasesOf(words: string[]): Phrase[] {
  return words.flatMap((word) => {
    try {
      return phraseOf(word, PLAIN, 1);
    } catch (error) {
      // A regular expression can match signs alone.
      if (error instanceof QueryError) return [];
      throw error;
    }
  });
}
