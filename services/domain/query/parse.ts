import { combine, needsAWord, negate, QUERY_LIMITS, type Query, QueryError, type Term, termOf } from "./query.ts";
import { tokenize } from "./tokens.ts";

type Lexeme = { position: number; text: string } & (
  | { type: "(" | ")" | "AND" | "OR" | "NOT" | "words" | "end" }
  | { type: "field"; field: Term["field"] }
);

// Phones and word processors type curly quotes.
const LEXEME =
  /(?<bracket>[()])|(?<minus>-(?=[^\s\d)-]))|(?<field>title|author|category|site):|["“”„](?<phrase>[^"“”]*)(?<closed>["“”]\*?)?|[^\s()"“”„]+/giu;
const UNKNOWN_FIELD = /^([a-z]{2,}):(?!\/\/)[\p{L}"“(]/iu;

function* lex(text: string): Generator<Lexeme> {
  let position = 1;
  let counted = 0;
  for (const match of text.matchAll(LEXEME)) {
    position += [...text.slice(counted, match.index)].length;
    counted = match.index;
    const { bracket, minus, field, phrase, closed } = match.groups ?? {};
    const at = { position, text: match[0] };
    if (bracket === "(" || bracket === ")") yield { ...at, type: bracket };
    else if (minus) yield { ...at, type: "NOT" };
    else if (field) yield { ...at, type: "field", field: field.toLowerCase() as Term["field"] };
    else if (phrase !== undefined) {
      if (!closed) throw new QueryError("This quotation mark is never closed", position);
      yield { position, type: "words", text: phrase.trim() + closed.slice(1) };
    } else if (at.text === "AND" || at.text === "OR" || at.text === "NOT") yield { ...at, type: at.text };
    else if (/^(\|\|?|&&)$/.test(at.text)) throw new QueryError(`Write AND or OR in place of ${at.text}`, position);
    else {
      const unknown = UNKNOWN_FIELD.exec(text.slice(match.index, match.index + at.text.length + 1));
      if (unknown) {
        const advice = "Use title:, author:, category: or site:, or put the words in quotes";
        throw new QueryError(`There is no field ${unknown[1]}:. ${advice}`, position);
      }
      if (/\*[\p{L}\p{N}]/u.test(at.text)) throw new QueryError("A * can only end a word", position);
      // Lone punctuation, as in a pasted headline, is no part of any word.
      if (tokenize(at.text).length > 0 || at.text.includes("*")) yield { ...at, type: "words" };
    }
  }
}

/**
 * any := all (OR all)*      all := one (AND? one)*      one := NOT one | field one | "(" any ")" | words
 */
class Parser {
  readonly #lexemes: Lexeme[];
  readonly #end: Lexeme;
  #next = 0;
  #terms = 0;

  constructor(text: string) {
    this.#lexemes = [...lex(text)];
    this.#end = { type: "end", text: "", position: [...text].length + 1 };
  }

  parse(): Query {
    if (this.#lexemes.length === 0) throw new QueryError("The query has no word to look for", 1);
    const query = this.#any(null, 0);
    if (this.#peek().type !== "end") throw new QueryError("This bracket was never opened", this.#peek().position);
    if (needsAWord(query)) return query;
    const position = this.#lexemes.find((lexeme) => lexeme.type === "NOT")?.position ?? 1;
    throw new QueryError('NOT only narrows a match: put a word before it, as in "flood NOT drill"', position);
  }

  #peek(): Lexeme {
    return this.#lexemes[this.#next] ?? this.#end;
  }

  #accept(type: Lexeme["type"]): boolean {
    if (this.#peek().type !== type) return false;
    this.#next++;
    return true;
  }

  #any(field: Term["field"], depth: number): Query {
    const parts = [this.#all(field, depth)];
    while (this.#accept("OR")) parts.push(this.#all(field, depth));
    return combine("or", parts);
  }

  #all(field: Term["field"], depth: number): Query {
    const parts = [this.#one(field, depth)];
    while (this.#accept("AND") || !["OR", ")", "end"].includes(this.#peek().type)) parts.push(this.#one(field, depth));
    return combine("and", parts);
  }

  #one(field: Term["field"], depth: number): Query {
    const lexeme = this.#peek();
    const refuse = (reason: string) => new QueryError(reason, lexeme.position);
    if (depth > QUERY_LIMITS.depth) throw refuse(`A query may be nested ${QUERY_LIMITS.depth} deep at most`);
    this.#next++;
    switch (lexeme.type) {
      case "words":
        if (++this.#terms > QUERY_LIMITS.terms) throw refuse(`A query may have ${QUERY_LIMITS.terms} terms at most`);
        return termOf(lexeme.text, field, lexeme.position);
      case "NOT":
        return negate(this.#one(field, depth + 1));
      case "field":
        return this.#one(lexeme.field, depth + 1);
      case "(": {
        const inner = this.#any(field, depth + 1);
        if (!this.#accept(")")) throw refuse("This bracket is never closed");
        return inner;
      }
      case "end":
        throw refuse(`A word must follow ${this.#lexemes.at(-1)?.text}`);
      default:
        throw refuse(`A word must come before ${lexeme.text}`);
    }
  }
}

/** Throws a QueryError that says what is wrong, and where. */
export function parseQuery(text: string): Query {
  if (text.length > QUERY_LIMITS.characters) {
    throw new QueryError(`A query may have ${QUERY_LIMITS.characters} characters at most`, QUERY_LIMITS.characters + 1);
  }
  return new Parser(text).parse();
}

/** What a rule looks for: a query or include keywords, less its exclude keywords. */
export interface Wording {
  query: string | null;
  include_keywords: string[];
  exclude_keywords: string[];
}

/** A keyword is one word or phrase, with no operators. Brackets that do not pair up show a query cut short. */
function keywordOf(keyword: string): Term {
  const open: number[] = [];
  for (const [index, character] of [...keyword].entries()) {
    if (character === "(") open.push(index + 1);
    if (character === ")" && open.pop() === undefined) {
      throw new QueryError(`The bracket in the keyword "${keyword}" was never opened`, index + 1);
    }
  }
  if (open[0]) throw new QueryError(`The bracket in the keyword "${keyword}" is never closed`, open[0]);
  return termOf(keyword.trim().replace(/^["“](.*)["”]$/su, "$1"), null, 1);
}

export function queryOf({ query, include_keywords, exclude_keywords }: Wording): Query {
  const wanted = query === null ? combine("or", include_keywords.map(keywordOf)) : parseQuery(query);
  return combine("and", [wanted, ...exclude_keywords.map((keyword) => negate(keywordOf(keyword)))]);
}
