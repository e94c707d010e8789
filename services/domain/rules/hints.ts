import { Document, type Searchable } from "../query/document.ts";
import { evidenceOf } from "../query/evidence.ts";
import { matches } from "../query/match.ts";
import { PLAIN, phraseOf, quotedIfSpaced } from "../query/phrase.ts";
import { leavesOf, type Phrase, type Query, termsOf } from "../query/query.ts";

/** Something that would change what a rule matches by much. */
export interface Hint {
  kind: "case" | "word_forms";
  message: string;
}

const FEWEST_ITEMS = 2;
/** Of a term's items, the share that must spell it otherwise; and of a rule's, the share that word forms must add. */
const SHARES = { case: 1 / 3, wordForms: 1 / 10 };
const TERMS_TRIED = 10;
const EXAMPLES = 3;

const phrasesIn = (query: Query): Phrase[] =>
  termsOf(query)
    .flatMap(leavesOf)
    .filter((term) => term.kind === "phrase");

/** For each word that was typed with capitals, which most of the items that it found do not have. */
export function caseHints(query: Query, found: Searchable[]): Hint[] {
  const documents = found.map((entry) => new Document(entry));
  const capitalised = phrasesIn(query).filter(
    ({ cased, field, tokens }) => !cased && field !== "site" && /\p{Lu}/u.test(tokens.text),
  );
  return capitalised.slice(0, TERMS_TRIED).flatMap(({ tokens: { text }, field }): Hint[] => {
    const count = (keepsCase: boolean) => {
      const phrase = phraseOf(text, { ...PLAIN, field, keepsCase }, 1);
      return documents.filter((document) => matches(phrase, document)).length;
    };
    const [all, alike] = [count(false), count(true)];
    // A capital at the start may be no more than habit, unless some items have it too.
    const isMeant = alike > 0 || /.\p{Lu}/u.test(text);
    if (!isMeant || all - alike < Math.max(FEWEST_ITEMS, all * SHARES.case)) return [];
    const advice = `To find only those, write case:${quotedIfSpaced(text)} in a query.`;
    return [
      {
        kind: "case",
        message: `Of ${all} items found by ${quotedIfSpaced(text)}, ${alike} ${alike === 1 ? "has" : "have"} it with these capitals. ${advice}`,
      },
    ];
  });
}

export const usesWordForms = (query: Query): boolean => phrasesIn(query).some(({ spellings }) => spellings.length > 0);

/** `found` are the items that `withForms` matches. */
export function wordFormsHints(query: Query, withForms: Query, found: Document[]): Hint[] {
  const added = found.filter((document) => !matches(query, document));
  const already = found.length - added.length;
  if (added.length < Math.max(already > 0 ? FEWEST_ITEMS : 1, already * SHARES.wordForms)) return [];
  const typed = new Set(phrasesIn(query).map(({ tokens }) => tokens.text.toLowerCase()));
  const words = added
    .flatMap((document) => evidenceOf(termsOf(withForms), document).words)
    .filter((word) => !typed.has(word.toLowerCase()));
  const examples = [...new Map(words.map((word) => [word.toLowerCase(), `"${word}"`])).values()].slice(0, EXAMPLES);
  const items = added.length === 1 ? "item" : "items";
  return [
    {
      kind: "word_forms",
      message: `Word forms would add ${added.length} ${items} to ${already}, with ${examples.join(", ")}.`,
    },
  ];
}
