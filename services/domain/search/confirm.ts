import { Document, type Searchable, textOf } from "../query/document.ts";
import { matches } from "../query/match.ts";
import { type Phrase, type Query, termsOf } from "../query/query.ts";

/** A text is tokenized whole up to this length, or if the query has more terms than this. */
const SHORT_TEXT = 1500;
const FEW_TERMS = 10;
/** Enough around the words for an excerpt. */
const MARGIN = 400;
/** No word spans these, and none depends on what lies beyond them. */
const CUTS = " \n。，";

/** Finds where the term probably stands, ten times as fast as tokenizing does. */
function guessFor({ words, prefix }: Phrase): RegExp {
  const edge = (word = "") => (/^\w+$/.test(word) ? "\\b" : "");
  const literal = words.map((word) => word.replace(/[^\w\u0080-\uffff]/g, "\\$&")).join("[ ,.'’-]{0,2}");
  return new RegExp(edge(words[0]) + literal + (prefix ? "" : edge(words.at(-1))), "i");
}

/** The item with only the stretch of its text that holds each guess's first find. */
function abridged(entry: Searchable, text: string, guesses: RegExp[]): Searchable {
  const finds = guesses.map((guess) => text.search(guess)).filter((at) => at >= 0);
  let from = finds.length > 0 ? Math.max(0, Math.min(...finds) - MARGIN) : 0;
  let to = Math.max(0, ...finds) + MARGIN;
  while (from > 0 && !CUTS.includes(text.charAt(from))) from--;
  while (to < text.length && !CUTS.includes(text.charAt(to - 1))) to++;
  const stretch = text.slice(from, to) + (to < text.length ? "…" : "");
  return {
    ...entry,
    item: { ...entry.item, summary: null },
    details: { ...entry.details, text: stretch, categories: entry.details?.categories ?? [] },
  };
}

/**
 * Gives a function that returns a document in which the query matches, or null if the item does not match. A match in
 * part of a long text is a match in the whole, unless the query rules something out, so the likeliest part is tried first.
 */
export function confirmer(query: Query): (entry: Searchable, tags?: string[]) => Document | null {
  const terms = termsOf(query).filter((term) => term.kind !== "fact");
  // Other terms depend on what surrounds them.
  const phrases = terms.filter((term): term is Phrase => term.kind === "phrase" && term.spellings.length === 0);
  const inText = phrases.filter(({ field }) => field === null);
  const mayAbridge =
    phrases.length === terms.length && inText.length <= FEW_TERMS && termsOf(query, false).length === 0;
  const guesses = mayAbridge ? inText.map(guessFor) : null;
  return (entry, tags) => {
    const ifMatching = (searchable: Searchable) => {
      const document = new Document(searchable, tags);
      return matches(query, document) ? document : null;
    };
    const text = textOf(entry, "text");
    return (
      (guesses && text.length > SHORT_TEXT ? ifMatching(abridged(entry, text, guesses)) : null) ?? ifMatching(entry)
    );
  };
}
