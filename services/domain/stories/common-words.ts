import { createRequire } from "node:module";
import { append } from "../keyed-lists.ts";
import { type Tokens, tokenize } from "../query/tokens.ts";

/** For the hash of each common word, the numbers of the languages that have it. English is 0, and so wins a tie. */
let languagesOfWords: Map<number, number[]> | undefined;

function load(): Map<number, number[]> {
  const { en, ...others }: Record<string, string[]> = createRequire(import.meta.url)("stopwords-iso");
  const table = new Map<number, number[]>();
  for (const [language, words = []] of [en, ...Object.values(others)].entries()) {
    const hashes = words.map(tokenize).flatMap((tokens) => (tokens.length === 1 ? tokens.hash(0) : []));
    for (const hash of new Set(hashes)) append(table, hash >> 2, language);
  }
  return table;
}

const hits = new Uint16Array(256);

/**
 * Which tokens are common words, such as "the", in the language that has the most of them.
 * The lists cannot be used all at once: "war" and "die" are common words in German.
 */
export function commonWordsIn(tokens: Tokens): boolean[] {
  languagesOfWords ??= load();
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
  return found.map((languages) => languages?.includes(best) ?? false);
}
