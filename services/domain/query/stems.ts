import { franc } from "franc-min";
import { LRUCache } from "lru-cache";
import snowball from "snowball-stemmers";
import { fold } from "./characters.ts";

interface Language {
  codes: string[];
  script: RegExp;
  stemmer: snowball.Stemmer;
  /** The stemmer writes these endings in place of others, which a word may therefore have where its stem has these. */
  respellings: [RegExp, string][];
}

function language(name: string, codes: string, respellings: Language["respellings"] = [], script = /\p{sc=Latin}/u) {
  return { codes: codes.split(" "), script, stemmer: snowball.newStemmer(name), respellings };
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

/** A word's stems in each of LANGUAGES. */
export type Stems = string[][];

const known = new LRUCache<string, Stems>({ max: 50_000 });

/** Stemmers read accents, which people may leave out, so a word is stemmed both with and without them. */
export function stemsOf(spelled: string): Stems {
  const word = spelled.normalize("NFC").toLowerCase();
  let stems = known.get(word);
  if (!stems) {
    const spellings = [...new Set([word, fold(word)])];
    stems = LANGUAGES.map(({ script, stemmer }) =>
      script.test(word) ? spellings.map((spelling) => fold(stemmer.stem(spelling))) : [],
    );
    known.set(structuredClone(word), stems);
  }
  return stems;
}

/** How the words with these stems begin. */
export const beginningsOf = (stems: Stems): string[] =>
  LANGUAGES.flatMap(({ respellings }, index) =>
    (stems[index] ?? []).flatMap((stem) => [stem, ...respellings.map(([from, to]) => stem.replace(from, to))]),
  );

/** Whether two words share a stem in the language that `codeOf` gives. It is asked only if the answer depends on it. */
export function shareAStem(a: Stems, b: Stems, codeOf?: () => string): boolean {
  return LANGUAGES.some(
    ({ codes }, index) =>
      a[index]?.some((stem) => b[index]?.includes(stem)) &&
      (index < EVERYWHERE.length || !codeOf || codes.includes(codeOf())),
  );
}

export const guessLanguage = (text: string): string => franc(text, { only: CODES });
