import { RE2JS, RE2JSException } from "re2js";
import { patternNeeds } from "./pattern-needs.ts";
import { type Pattern, QueryError, type TermField } from "./query.ts";

const LONGEST_SOURCE = 1000;
/** In RE2's instructions: about one for each character, with each counted repetition written out. */
const LARGEST = 1000;
/** A pattern with no literal is run on every item. */
const LARGEST_WITHOUT_LITERAL = 200;

function compile(source: string, flags: string, position: number): RE2JS {
  try {
    return RE2JS.compile((flags && `(?${flags})`) + RE2JS.translateRegExp(source));
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const reason = /\(\?<?[=!]|\\[1-9k]/.test(source)
      ? "it cannot look ahead, look behind or refer back. To rule something out, use NOT"
      : error.message.replace(/^error parsing regexp: /, "");
    throw new QueryError(`This regular expression cannot be used: ${reason}`, position);
  }
}

/** Reads `/source/flags`. */
export function patternOf(typed: string, field: TermField, position: number): Pattern {
  const refuse = (reason: string) => new QueryError(reason, position);
  const end = typed.lastIndexOf("/");
  const [source, flags] = [typed.slice(1, end), typed.slice(end + 1)];
  if (!/^[imsgu]*$/.test(flags)) {
    throw refuse(
      "A regular expression may end in the flags i, m and s. For a part of a link use url:, and for words, quotes",
    );
  }
  if (source.length > LONGEST_SOURCE)
    throw refuse(`A regular expression may have ${LONGEST_SOURCE} characters at most`);
  const regex = compile(source, flags.replace(/[gu]/g, ""), position);
  if (regex.test("")) throw refuse("This regular expression matches even an empty text. For every item, use match_all");
  const needs = patternNeeds(source, flags.includes("i"));
  if (regex.programSize() > (needs.literals ? LARGEST : LARGEST_WITHOUT_LITERAL)) {
    const advice = needs.literals ? "" : ", or give it three plain characters in a row";
    throw refuse(`This regular expression is too large. Lower its counts of repetitions${advice}`);
  }
  return {
    type: "term",
    kind: "pattern",
    label: field ? `${field}:${typed}` : typed,
    field,
    position,
    regex,
    ...needs,
  };
}

export const occursIn = ({ screen, regex }: Pattern, text: string): boolean =>
  screen?.test(text) !== false && regex.test(text);

/** Finding one match can take a pass over the whole text, so a longer text is asked for fewer. */
const CHARACTERS_READ = 20_000_000;

/** The start and end of each match, in order. */
export function* placesOfPattern(pattern: Pattern, text: string): Generator<[number, number]> {
  if (!occursIn(pattern, text)) return;
  const matcher = pattern.regex.matcher(text);
  for (let read = 0; read < CHARACTERS_READ && matcher.find(); read += text.length)
    yield [matcher.start(), matcher.end()];
}
