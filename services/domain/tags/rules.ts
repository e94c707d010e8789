import { Parser } from "../query/grammar.ts";
import { type Lexeme, lex } from "../query/lex.ts";
import { QUERY_LIMITS } from "../query/query.ts";
import type { RuleSettings } from "../rules/rule.ts";
import { hasTag, withTagRenamed } from "./tags.ts";

function tagLexemesOf(query: string | null): Lexeme[] {
  if (!query || !/tag:/i.test(query)) return [];
  const parser = new Parser(lex(query), query.length);
  parser.parse(false);
  return parser.tags;
}

const nameOf = ({ text }: Lexeme) => text.replace(/\s+/g, " ");

/** Those that limit it, and those in its query. */
export const tagsOfRule = ({ tags, query }: RuleSettings): string[] => [...tags, ...tagLexemesOf(query).map(nameOf)];

/** The rest stays as it was typed. */
function queryWithTagRenamed(query: string, from: string, to: string): string {
  const renamed = tagLexemesOf(query).filter((lexeme) => hasTag([nameOf(lexeme)], from));
  const starts = new Set(renamed.map(({ position }) => position));
  const written = /^[\p{L}\p{N}]+$/u.test(to) && !/^(and|or|not)$/i.test(to) ? to : `"${to}"`;
  const characters = [...query];
  const pieces = lex(query).map(({ position }, place, lexemes) => {
    const next = lexemes[place + 1];
    const typed = characters.slice(position - 1, next && next.position - 1).join("");
    if (!starts.has(position)) return typed;
    // A quoted name may touch the next word, and a bare one would run into it.
    return written + (typed.slice(typed.trimEnd().length) || (next && next.type !== ")" ? " " : ""));
  });
  return pieces.join("");
}

/** Null if its query names the tag and cannot hold the new name: the language has no way to quote a quotation mark. */
export function ruleWithTagRenamed(rule: RuleSettings, from: string, to: string): RuleSettings | null {
  const tags = withTagRenamed(rule.tags, from, to);
  if (!rule.query || !hasTag(tagsOfRule({ ...rule, tags: [] }), from)) return { ...rule, tags };
  const query = queryWithTagRenamed(rule.query, from, to);
  return /["“”„]/.test(to) || query.length > QUERY_LIMITS.characters ? null : { ...rule, tags, query };
}
