import { refuseForeignSyntax } from "./advice.ts";
import { ANYTHING } from "./facts.ts";
import { Parser } from "./grammar.ts";
import { lex } from "./lex.ts";
import { refuseCostly } from "./pattern-cost.ts";
import { PLAIN, phraseOf } from "./phrase.ts";
import {
  allTermsOf,
  combine,
  leavesOf,
  needsATerm,
  negate,
  type Phrase,
  QUERY_LIMITS,
  type Query,
  QueryError,
} from "./query.ts";

const read = (text: string, wordForms: boolean) => new Parser(lex(text), [...text].length).parse(wordForms);

/** Reads a query as it is typed, which may do no more than rule items out. Stored ones are spared these checks. */
export function readTyped(text: string, wordForms = false): Query {
  if (text.length > QUERY_LIMITS.characters) {
    throw new QueryError(`A query may have ${QUERY_LIMITS.characters} characters at most`, QUERY_LIMITS.characters + 1);
  }
  refuseForeignSyntax(lex(text));
  const query = read(text, wordForms);
  const terms = allTermsOf(query).flatMap(leavesOf);
  for (const term of terms) if (term.kind === "pattern") refuseCostly(term);
  return query;
}

/** Throws a QueryError that says what is wrong, and where. */
export function parseQuery(text: string, wordForms = false): Query {
  return selecting(readTyped(text, wordForms), text);
}

function selecting(query: Query, text: string): Query {
  if (needsATerm(query)) return query;
  const position = lex(text).find((lexeme) => lexeme.type === "NOT")?.position ?? 1;
  throw new QueryError('NOT only narrows a match: put a word before it, as in "flood NOT drill"', position);
}

/** What a rule looks for: a query, include keywords or everything, less its exclude keywords. */
export interface Wording {
  /** With `match_all`, it only rules items out. */
  query: string | null;
  include_keywords: string[];
  exclude_keywords: string[];
  match_all: boolean;
  word_forms: boolean;
}

/** A keyword is one word or phrase, with no operators. Brackets that do not pair up show a query cut short. */
function keywordOf(keyword: string, wordForms: boolean): Phrase {
  const open: number[] = [];
  for (const [index, character] of [...keyword].entries()) {
    if (character === "(") open.push(index + 1);
    if (character === ")" && open.pop() === undefined) {
      throw new QueryError(`The bracket in the keyword "${keyword}" was never opened`, index + 1);
    }
  }
  if (open[0]) throw new QueryError(`The bracket in the keyword "${keyword}" is never closed`, open[0]);
  return phraseOf(keyword.trim().replace(/^["“](.*)["”]$/su, "$1"), { ...PLAIN, wordForms }, 1);
}

export function queryOf(wording: Wording): Query {
  const { query, match_all, word_forms } = wording;
  function keywords(list: "include_keywords" | "exclude_keywords") {
    try {
      return wording[list].map((keyword) => keywordOf(keyword, word_forms));
    } catch (error) {
      throw error instanceof QueryError ? new QueryError(error.reason, error.position, list) : error;
    }
  }
  const parts: Query[] = match_all ? [ANYTHING] : [];
  if (query !== null) parts.push(match_all ? read(query, word_forms) : selecting(read(query, word_forms), query));
  else if (!match_all) parts.push(combine("or", keywords("include_keywords")));
  return combine("and", [...parts, ...keywords("exclude_keywords").map(negate)]);
}
