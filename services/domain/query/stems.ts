import { createRequire } from "node:module";
import { franc } from "franc-min";
import { LRUCache } from "lru-cache";
import type Snowball from "snowball-stemmers";
import { fold } from "./characters.ts";

/** Loading it takes longer than most commands do, and few need it. */
const snowball = (): typeof Snowball => createRequire(import.meta.url)("snowball-stemmers");

interface Language {
  codes: string[];
  script: RegExp;
  name: string;
  stemmer?: Snowball.Stemmer;
  known: LRUCache<string, string[]>;
  /** The stemmer writes these endings in place of others, which a word may therefore have where its stem has these. */
  respellings: [RegExp, string][];
}

function language(name: string, codes: string, respellings: Language["respellings"] = [], script = /\p{sc=Latin}/u) {
  return {
    codes: codes.split(" "),
    script,
    name,
    known: new LRUCache<string, string[]>({ maxSize: 20_000, sizeCalculation: () => 1 }),
    respellings,
  };
}

/** These two count in any item: English terms turn up in every language, and Russian is alone in its script. */
const EVERYWHERE: Language[] = [
  language("english", "en eng", [
    [/i$/, "y"],
    [/[ye]$/, "i"],
  ]),
  language("russian", "ru rus", [], /\p{sc=Cyrillic}/u),
];

const LANGUAGES: Language[] = [
  ...EVERYWHERE,
  language("danish", "da"),
  language("dutch", "nl nld", [[/(?<![aeiou])([aeou])([^aeiou])$/, "$1$1$2"]]),
  language("finnish", "fi"),
  language("french", "fr fra", [[/al$/, "aux"]]),
  language("german", "de deu"),
  language("italian", "it ita"),
  language("norwegian", "no nb nn"),
  language("portuguese", "pt por"),
  language("spanish", "es spa"),
  language("swedish", "sv swe"),
];
const CODES = LANGUAGES.flatMap(({ codes }) => codes);

/** Stemmers read accents, which people may leave out, so a word is stemmed both with and without them. */
function stemsIn(language: Language, spelled: string): string[] {
  const word = spelled.normalize("NFC").toLowerCase();
  let stems = language.known.get(word);
  if (!stems) {
    language.stemmer ??= snowball().newStemmer(language.name);
    const { stemmer } = language;
    // A slice would keep its whole text in memory.
    const own = structuredClone(word);
    stems = [...new Set([own, fold(own)])].map((spelling) => fold(stemmer.stem(spelling)));
    language.known.set(own, stems);
  }
  return stems;
}

/** A word as one language reads it. */
export interface Stemmed {
  language: Language;
  stems: string[];
  /** How its forms begin, once folded. */
  beginnings: string[];
}

export function stemmed(spelled: string): Stemmed[] {
  return LANGUAGES.filter(({ script }) => script.test(spelled)).map((language) => {
    const stems = stemsIn(language, spelled);
    const respelled = language.respellings.flatMap(([from, to]) => stems.map((stem) => stem.replace(from, to)));
    const beginnings = [...new Set([fold(spelled), ...stems, ...respelled])].filter(({ length }) => length > 1);
    return { language, stems, beginnings };
  });
}

/** Whether the word has one of the stems in the language that `codeOf` gives, which is asked only if that decides it. */
export function hasStemOf(readings: Stemmed[], spelled: string, folded: string, codeOf?: () => string): boolean {
  return readings.some(
    ({ language, stems, beginnings }) =>
      beginnings.some((beginning) => folded.startsWith(beginning)) &&
      stemsIn(language, spelled).some((stem) => stems.includes(stem)) &&
      (EVERYWHERE.includes(language) || !codeOf || language.codes.includes(codeOf())),
  );
}

export const guessLanguage = (text: string): string => franc(text, { only: CODES });
