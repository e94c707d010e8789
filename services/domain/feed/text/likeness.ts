const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const WORD = new RegExp(`${UNSPACED.source}|(?:(?!${UNSPACED.source})[\\p{L}\\p{M}\\p{N}])+`, "gu");

const wordsOf = (text: string) => new Set(text.toLowerCase().match(WORD) ?? [text]);

/** The share of the shorter text's words that the other has too; null if either is missing. */
export function likeness(a: string | null, b: string | null): number | null {
  if (a === null || b === null) return null;
  if (a === b) return 1;
  const [ofA, ofB] = [wordsOf(a), wordsOf(b)];
  let shared = 0;
  for (const word of ofA) if (ofB.has(word)) shared++;
  return shared / Math.min(ofA.size, ofB.size);
}

export const haveSameNumbers = (a: string | null, b: string | null) => `${a?.match(/\d+/g)}` === `${b?.match(/\d+/g)}`;
