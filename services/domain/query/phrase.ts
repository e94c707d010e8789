import { withoutAccents } from "./characters.ts";
import { spellingsOf } from "./forms.ts";
import { MIN_PREFIX_LETTERS } from "./prefixes.ts";
import { type Phrase, QUERY_LIMITS, QueryError, type TermField } from "./query.ts";
import { tokenize } from "./tokens.ts";

/** How a phrase is compared. */
export interface Reading {
  field: TermField;
  keepsCase: boolean;
  wordForms: boolean;
}

export const PLAIN: Reading = { field: null, keepsCase: false, wordForms: false };

function hostOf(text: string, position: number): string {
  const address = /^https?:\/\//i.test(text) ? text : `http://${text.replace(/^\*?\./, "")}`;
  const url = URL.canParse(address) ? new URL(address) : null;
  if (url?.pathname !== "/" || url.search || url.hostname.includes("*")) {
    throw new QueryError("site: takes a host name, such as site:example.com. For a part of a link, use url:", position);
  }
  return url.hostname.replace(/^www\./, "");
}

export function checkLength(text: string, position: number): void {
  if ([...text].length > QUERY_LIMITS.termCharacters) {
    throw new QueryError(`A word or phrase may have ${QUERY_LIMITS.termCharacters} characters at most`, position);
  }
}

export const quotedIfSpaced = (text: string): string => (/\s/.test(text) ? `"${text}"` : text);

/** Reads a word or phrase, which may end in `*`. `position` is where it stands in its query. */
export function phraseOf(typed: string, { field, keepsCase, wordForms }: Reading, position: number): Phrase {
  const trimmed = typed.trim();
  checkLength(trimmed, position);
  const text = field === "site" ? hostOf(trimmed, position) : trimmed;
  const tokens = tokenize(text);
  const last = tokens.length - 1;
  if (last < 0) throw new QueryError(`There is no letter or digit to look for in "${trimmed}"`, position);
  const words = Array.from({ length: tokens.length }, (_, index) => tokens.word(index));
  const lead = text.slice(0, tokens.start(0));
  const tail = text.slice(tokens.end(last));
  if (lead.endsWith("*")) throw new QueryError("A * can only end a word", position);
  const prefix = tail.startsWith("*");
  if (prefix && tokens.head(last) !== 0 && !/^[\p{L}\p{N}]{2}|^\p{L}\p{M}/u.test(words[last] ?? "")) {
    throw new QueryError(`A * needs ${MIN_PREFIX_LETTERS} letters or digits before it`, position);
  }
  const before = /(?:[#@\p{Sc}]|(?<!\.)\.)$/u.exec(lead)?.[0] ?? "";
  const after = /^[+#%]+/.exec(tail)?.[0] ?? "";
  const isCased = keepsCase && field !== "site";
  const isLiteral = isCased || prefix || before !== "" || after !== "" || field === "site" || field === "author";
  return {
    type: "term",
    kind: "phrase",
    label: `${field ? `${field}:` : ""}${isCased ? "case:" : ""}${quotedIfSpaced(trimmed)}`,
    field,
    tokens,
    words,
    cased: isCased ? words.map((_, index) => withoutAccents(tokens.spelled(index))) : null,
    prefix,
    before,
    after,
    spellings: wordForms && !isLiteral ? spellingsOf(tokens) : [],
  };
}

/** Whether the last word stands for all that start with it. In a script without spaces it is one whole character. */
export const endsInPartialWord = ({ prefix, tokens }: Phrase): boolean =>
  prefix && tokens.head(tokens.length - 1) !== 0;

export const wholeWords = (phrase: Phrase): number => phrase.words.length - (endsInPartialWord(phrase) ? 1 : 0);
