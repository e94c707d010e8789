import { fold } from "./characters.ts";
import type { Document, Field } from "./document.ts";
import { openHeadBits, placesOfPrefix } from "./prefixes.ts";
import { hasStemOf, type Stemmed, stemmed } from "./stems.ts";
import { headOf, type Tokens } from "./tokens.ts";

/** A word that stands for its plurals and inflections, written whole or with a hyphen: wifi for Wi-Fi. */
export interface Inflected {
  spelled: string;
  word: string;
  /** None for a word that has no forms. */
  readings: Stemmed[];
  /** Each form starts with one of these. An index of words as they are written can so find them all. */
  roots: string[];
}

export type Spelling = Inflected[];

/** A longer word is no inflection, though it may share the stem: organization is no form of organ. */
const LONGEST_ENDING = 5;
const HAS_FORMS = /^[\p{sc=Latin}\p{sc=Cyrillic}]{3,40}$/u;

function inflectedOf(spelled: string): Inflected {
  const word = fold(spelled);
  const readings = HAS_FORMS.test(word) ? stemmed(spelled) : [];
  const all = [...new Set([word, ...readings.flatMap(({ beginnings }) => beginnings)])];
  return {
    spelled,
    word,
    readings,
    roots: all.filter((root) => !all.some((other) => other !== root && root.startsWith(other))),
  };
}

/** The phrase's words as they stand and, if there are hyphens between them, joined up. */
export function spellingsOf(tokens: Tokens): Spelling[] {
  const [apart, joined]: [string[], string[]] = [[], []];
  for (let index = 0; index < tokens.length; index++) {
    if (tokens.head(index) === 0 || /[.+#]/.test(tokens.spelled(index))) return [];
    apart.push(tokens.spelled(index));
    joined.push((tokens.followsHyphen(index) ? joined.pop() : "") + tokens.spelled(index));
  }
  // Joined up, 1-2 would be 12.
  const mayJoin = joined.length < apart.length && !/\d\W\d/.test(tokens.text);
  return (mayJoin ? [apart, joined] : [apart]).map((words) => words.map(inflectedOf));
}

/** Without a document, whether it is one in any language. */
export function isFormOf({ word, readings }: Inflected, spelled: string, document?: Document): boolean {
  const found = fold(spelled);
  if (found === word) return true;
  if (found.length > word.length + LONGEST_ENDING) return false;
  return HAS_FORMS.test(found) && hasStemOf(readings, spelled, found, document && (() => document.wordsLanguage));
}

/** The token after the spelling, if that stands at `first`; otherwise -1. */
function endOf(spelling: Spelling, document: Document, tokens: Tokens, first: number): number {
  let at = first;
  for (const inflected of spelling) {
    if (at >= tokens.length) return -1;
    const joined = tokens.joinedUp(at);
    if (isFormOf(inflected, tokens.spelled(at), document)) at += 1;
    else if (joined !== null && isFormOf(inflected, joined, document)) at += 2;
    else return -1;
  }
  return at;
}

/** Where the spelling is found: its first token, and the one after its last. */
export function* placesOfSpelling(spelling: Spelling, document: Document, field: Field): Generator<[number, number]> {
  const tokens = document.tokens(field);
  const starts = (spelling[0]?.roots ?? []).flatMap((root) => [
    ...placesOfPrefix(tokens, root, headOf(root)),
    ...tokens.hyphenated().filter((at) => tokens.head(at) >> openHeadBits(1) === headOf(root) >> openHeadBits(1)),
  ]);
  for (const first of new Set(starts.sort((a, b) => a - b))) {
    const next = endOf(spelling, document, tokens, first);
    if (next >= 0) yield [first, next];
  }
}
