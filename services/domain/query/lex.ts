import { FACT_FIELDS, QueryError } from "./query.ts";
import { tokenize } from "./tokens.ts";

export const PREFIXES = ["title", "author", "category", "site", ...FACT_FIELDS, "case"] as const;
export type Prefix = (typeof PREFIXES)[number];

export type Lexeme = { position: number; text: string } & (
  | { type: "(" | ")" | "AND" | "OR" | "NOT" | "NEAR" | "pattern" | "end" }
  /** A `value` is what a field such as url: takes as it is typed. `signs` have no letter or digit. */
  | { type: "word" | "value" | "quoted" | "signs" }
  | { type: "prefix"; prefix: Prefix }
);

const takesValues = (field: Prefix | null) => field === "site" || FACT_FIELDS.some((fact) => fact === field);

// Phones and word processors type curly quotes.
const PLAIN = /(?<bracket>[()])|["“”„](?<phrase>[^"“”]*)(?<closed>["“”]\*?)?|[^\s()"“”„]+/uy;
const MARKED = new RegExp(`-(?=[^\\s\\d)-])|(?<prefix>${PREFIXES.join("|")}):`, "iuy");
const PATTERN = /\/(?!\s)(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+\/[^\s()"“”„]*/suy;

function matchAt(expression: RegExp, text: string, at: number): RegExpExecArray | null {
  expression.lastIndex = at;
  return expression.exec(text);
}

function typeOfBare(text: string, field: Prefix | null) {
  if (text === "AND" || text === "OR" || text === "NOT") return text;
  // A part of a link may be signs alone, and so may a tag.
  if (tokenize(text).length === 0 && !text.includes("*") && field !== "url" && field !== "tag") return "signs";
  if (takesValues(field)) return "value";
  return /^NEAR\/\d+$/.test(text) ? "NEAR" : "word";
}

/** The lexeme that starts at `at`, and how many units it takes. */
function read(text: string, at: number, position: number, field: Prefix | null): [Lexeme, number] {
  const marked = matchAt(MARKED, text, at);
  const pattern = takesValues(field) ? null : matchAt(PATTERN, text, at);
  const match = marked ?? pattern ?? matchAt(PLAIN, text, at);
  const { bracket, prefix, phrase, closed } = match?.groups ?? {};
  const found = { position, text: match?.[0] ?? "" };
  const { length } = found.text;
  if (prefix) return [{ ...found, type: "prefix", prefix: prefix.toLowerCase() as Prefix }, length];
  if (marked || pattern) return [{ ...found, type: marked ? "NOT" : "pattern" }, length];
  if (bracket === "(" || bracket === ")") return [{ ...found, type: bracket }, length];
  if (phrase === undefined) return [{ ...found, type: typeOfBare(found.text, field) }, length];
  if (!closed) throw new QueryError("This quotation mark is never closed", position);
  return [{ position, type: "quoted", text: phrase.trim() + closed.slice(1) }, length];
}

export function lex(text: string): Lexeme[] {
  const lexemes: Lexeme[] = [];
  // The field inside each open bracket, and just here: url:(/a/ OR /b/) has no regular expression.
  const brackets: (Prefix | null)[] = [];
  let field: Prefix | null = null;
  for (let at = 0, position = 1; at < text.length; ) {
    const [lexeme, length]: [Lexeme | null, number] = /\s/.test(text.charAt(at))
      ? [null, 1]
      : read(text, at, position, field);
    position += [...text.slice(at, at + length)].length;
    at += length;
    if (!lexeme) continue;
    lexemes.push(lexeme);
    if (lexeme.type === "prefix") field = lexeme.prefix === "case" ? field : lexeme.prefix;
    else if (lexeme.type === "(") brackets.push(field);
    else if (lexeme.type !== "NOT" && lexeme.type !== "signs") {
      if (lexeme.type === ")") brackets.pop();
      field = brackets.at(-1) ?? null;
    }
  }
  return lexemes;
}
