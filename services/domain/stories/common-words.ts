import { createRequire } from "node:module";
import { append } from "../keyed-lists.ts";
import { borrowCells, Tokens, tokenize } from "../query/tokens.ts";

/** For the hash of each common word, the numbers of the languages that have it. English is 0, and so wins a tie. */
let languagesOfWords: Map<number, number[]> | undefined;

/** A single letter is a word in too many languages to tell them apart. */
const isTelling = (entry: Tokens) => entry.length === 1 && (entry.end(0) > 1 || entry.head(0) === 0);

function load(): Map<number, number[]> {
  const { en, ...others }: Record<string, string[]> = createRequire(import.meta.url)("stopwords-iso");
  const table = new Map<number, number[]>();
  for (const [language, words = []] of [en, ...Object.values(others)].entries()) {
    const hashes = words.map(tokenize).flatMap((tokens) => (isTelling(tokens) ? tokens.hash(0) : []));
    for (const hash of new Set(hashes)) append(table, hash >> 2, language);
  }
  return table;
}

const hits = new Uint16Array(128);

/**
 * The text's tokens, which are good until the next text is read, and which of them are common words, such as "the".
 * The language is the one that has the most of them. All lists at once would not do: "war" and "die" are on the German one.
 */
export function readWords(text: string): { tokens: Tokens; common: boolean[] } {
  languagesOfWords ??= load();
  const tokens = new Tokens(text, borrowCells(text));
  const found = [];
  let best = 0;
  hits.fill(0);
  for (let index = 0; index < tokens.length; index++) {
    const languages = languagesOfWords.get(tokens.hash(index) >> 2);
    found.push(languages);
    if (!languages) continue;
    for (const language of languages) {
      const count = (hits[language] ?? 0) + 1;
      hits[language] = count;
      if (count > (hits[best] ?? 0) || (count === hits[best] && language < best)) best = language;
    }
  }
  return { tokens, common: found.map((languages) => languages?.includes(best) ?? false) };
}
