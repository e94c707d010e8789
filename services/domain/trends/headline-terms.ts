import { pairHash } from "../query/keys.ts";
import { type Tokens, tokenize } from "../query/tokens.ts";
import { readWords } from "../stories/common-words.ts";

/** Where a term stands: the index of its first token. */
export interface Mention {
  headline: string;
  index: number;
}

const LETTER = /\p{L}/u;
const isSolo = (tokens: Tokens, index: number) => tokens.head(index) === 0;

/** The hashes of a headline's telling words, each with its first index. Where a script has no spaces, two characters are a word. */
export function termsIn(headline: string): Map<number, number> {
  const { tokens, common } = readWords(headline);
  const terms = new Map<number, number>();
  for (let index = tokens.length - 1; index >= 0; index--) {
    const isWord = !isSolo(tokens, index);
    if ((isWord && common[index]) || !LETTER.test(tokens.spelled(index))) continue;
    if (isWord) {
      if (tokens.end(index) - tokens.start(index) > 1) terms.set(tokens.hash(index) >> 1, index);
    } else if (index + 1 < tokens.length && isSolo(tokens, index + 1) && tokens.gapBefore(index + 1) === "") {
      terms.set(pairHash(tokens.hash(index), tokens.hash(index + 1)) >> 1, index);
    }
  }
  return terms;
}

/** A neighbour belongs to the name if this share of the mentions have it. */
const AGREEING = 0.7;
const MOST_WORDS = 3;
const MOST_CHARACTERS = 8;
const segmenter = new Intl.Segmenter("en", { granularity: "word" });

function commonest<Value>(values: Value[]): [Value, number] | undefined {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0];
}

/** The text of some tokens, made up to whole words where no spaces show them, and without common words at its ends. */
function spelledOut(tokens: Tokens, first: number, last: number, seed: number): string {
  const { text } = tokens;
  if (isSolo(tokens, seed)) {
    const words = segmenter.segment(text);
    const end = words.containing(tokens.start(last));
    return text.slice(words.containing(tokens.start(first))?.index, end && end.index + end.segment.length);
  }
  const { common } = readWords(text);
  const isFiller = (index: number) => index !== seed && (common[index] || /^\p{Ll}$/u.test(tokens.spelled(index)));
  let [from, to] = [first, last];
  while (isFiller(from)) from++;
  while (isFiller(to)) to--;
  return text.slice(tokens.start(from), tokens.end(to));
}

/** The term with the neighbours that it nearly always has, as most often spelled: "Melissa" gives "Hurricane Melissa". */
export function nameOf(mentions: Mention[]): string {
  let places = mentions.map(({ headline, index }) => ({ tokens: tokenize(headline), index }));
  const isUnspaced = places.some(({ tokens, index }) => isSolo(tokens, index));
  const joins = (tokens: Tokens, index: number) =>
    index > 0 && index < tokens.length && (isUnspaced ? /^$/ : /^[ '’.-]$/).test(tokens.gapBefore(index));
  /** Keeps the mentions that agree on the token at this distance, if enough do. */
  function agreeOn(offset: number): boolean {
    const neighbours = places.map(({ tokens, index }) =>
      joins(tokens, index + offset + (offset < 0 ? 1 : 0)) ? tokens.hash(index + offset) : null,
    );
    const [hash, count = 0] = commonest(neighbours.filter((one) => one !== null)) ?? [];
    if (count < AGREEING * mentions.length) return false;
    places = places.filter((_, at) => neighbours[at] === hash);
    return true;
  }
  let [before, after] = [0, isUnspaced ? 1 : 0];
  const hasRoom = () => before + after + 1 < (isUnspaced ? MOST_CHARACTERS : MOST_WORDS);
  while (hasRoom() && agreeOn(after + 1)) after++;
  while (hasRoom() && agreeOn(-before - 1)) before++;
  return (
    commonest(places.map(({ tokens, index }) => spelledOut(tokens, index - before, index + after, index)))?.[0] ?? ""
  );
}
