import { factOf } from "./facts.ts";
import type { Lexeme, Prefix } from "./lex.ts";
import { nearOf } from "./near.ts";
import { patternOf } from "./pattern.ts";
import { PLAIN, phraseOf, type Reading } from "./phrase.ts";
import {
  combine,
  FACT_FIELDS,
  type FactField,
  negate,
  QUERY_LIMITS,
  type Query,
  QueryError,
  type Term,
} from "./query.ts";

/** What the prefixes and brackets around a term say of it. */
interface Setting extends Reading {
  fact: FactField | null;
  depth: number;
}

const isFactField = (prefix: Prefix): prefix is FactField => FACT_FIELDS.some((field) => field === prefix);

function within(prefix: Prefix, setting: Setting): Setting {
  if (prefix === "case") return { ...setting, keepsCase: true };
  return isFactField(prefix) ? { ...setting, fact: prefix } : { ...setting, field: prefix, fact: null };
}

/**
 * any := all (OR all)*      all := near (AND? near)*      near := one (NEAR/n one)*
 * one := NOT one | prefix one | "(" any ")" | term
 */
export class Parser {
  /** After `parse`, the lexemes that were read as the names of tags. */
  readonly tags: Lexeme[] = [];
  readonly #lexemes: Lexeme[];
  readonly #end: Lexeme;
  #next = 0;
  #terms = 0;
  #patterns = 0;

  constructor(lexemes: Lexeme[], characters: number) {
    // Lone punctuation, as in a pasted headline, is no part of any word.
    this.#lexemes = lexemes.filter(({ type }) => type !== "signs");
    this.#end = { type: "end", text: "", position: characters + 1 };
  }

  parse(wordForms: boolean): Query {
    if (this.#lexemes.length === 0) throw new QueryError("The query has no word to look for", 1);
    const query = this.#any({ ...PLAIN, wordForms, fact: null, depth: 0 });
    if (this.#peek().type !== "end") throw new QueryError("This bracket was never opened", this.#peek().position);
    return query;
  }

  #peek(): Lexeme {
    return this.#lexemes[this.#next] ?? this.#end;
  }

  #accept(type: Lexeme["type"]): boolean {
    if (this.#peek().type !== type) return false;
    this.#next++;
    return true;
  }

  #any(setting: Setting): Query {
    const parts = [this.#all(setting)];
    while (this.#accept("OR")) parts.push(this.#all(setting));
    return combine("or", parts);
  }

  #all(setting: Setting): Query {
    const parts = [this.#near(setting)];
    while (this.#accept("AND") || !["OR", ")", "end"].includes(this.#peek().type)) parts.push(this.#near(setting));
    return combine("and", parts);
  }

  #near(setting: Setting): Query {
    let query = this.#one(setting);
    for (let { depth } = setting, operator = this.#peek(); this.#accept("NEAR"); operator = this.#peek()) {
      const distance = Number(operator.text.slice("NEAR/".length));
      if (distance > QUERY_LIMITS.distance) {
        throw new QueryError(`NEAR reaches ${QUERY_LIMITS.distance} words at most. Use AND`, operator.position);
      }
      query = nearOf(query, this.#one({ ...setting, depth: ++depth }), distance, operator.position);
    }
    return query;
  }

  #one(setting: Setting): Query {
    const lexeme = this.#peek();
    const refuse = (reason: string) => new QueryError(reason, lexeme.position);
    if (setting.depth > QUERY_LIMITS.depth) throw refuse(`A query may be nested ${QUERY_LIMITS.depth} deep at most`);
    const deeper = { ...setting, depth: setting.depth + 1 };
    this.#next++;
    switch (lexeme.type) {
      case "word":
      case "value":
      case "quoted":
      case "pattern":
        return this.#term(lexeme, setting);
      case "NOT":
        return negate(this.#one(deeper));
      case "prefix":
        return this.#one(within(lexeme.prefix, deeper));
      case "(": {
        const inner = this.#any(deeper);
        if (!this.#accept(")")) throw refuse("This bracket is never closed");
        return inner;
      }
      case "end":
        throw refuse(`A word must follow ${this.#lexemes.at(-1)?.text}`);
      default:
        throw refuse(`A word must come before ${lexeme.text}`);
    }
  }

  #term(lexeme: Lexeme, setting: Setting): Term {
    const { type, text, position } = lexeme;
    const { terms, patterns } = QUERY_LIMITS;
    if (++this.#terms > terms) throw new QueryError(`A query may have ${terms} terms at most`, position);
    if (setting.fact === "tag") this.tags.push(lexeme);
    if (setting.fact) return factOf(setting.fact, text, position);
    if (type !== "pattern") return phraseOf(text, setting, position);
    if (++this.#patterns > patterns)
      throw new QueryError(`A query may have ${patterns} regular expressions at most`, position);
    return patternOf(text, setting.field, position);
  }
}
