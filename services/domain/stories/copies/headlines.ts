import type { Tokens } from "../../query/tokens.ts";
import { readWords } from "../common-words.ts";
import { PUBLISHER_WORD } from "./furniture-words.ts";

/** An item's title, and its author and site, whose names a title may carry. */
export interface Headed {
  title: string;
  owner: string;
}

const LEAST_SHARE_IN_TEXT = 1 / 3;

const hasDigit = (word: string) => /\d/.test(word);
const stemOf = (word: string) => (hasDigit(word) ? word : word.replace(/s$/, "").slice(0, 5));
const stemsOf = (tokens: Tokens) => Array.from({ length: tokens.length }, (_, index) => stemOf(tokens.word(index)));

function read({ title, owner }: Headed) {
  const { tokens, common } = readWords(title.replace(/(?<=.{15}) \| [^|\d]{2,30}$/, ""));
  const isPublisher = (word: string) =>
    PUBLISHER_WORD.test(word) || (word.length > 2 && !hasDigit(word) && owner.includes(word));
  const stems = stemsOf(tokens);
  const own = stems.filter((_, index) => !isPublisher(tokens.word(index)));
  return { stems, own, telling: stems.filter((_, index) => !common[index]) };
}

/**
 * Whether two titles above one text name different things, as when the text is a template or an outlet's standing
 * description of itself.
 */
export function headlinesDisagree(later: Headed, earlier: Headed, text: Tokens): boolean {
  const [a, b] = [read(later), read(earlier)];
  if (a.stems.length === 0 || b.stems.length === 0 || `${a.stems}` === `${b.stems}`) return false;
  const inText = new Set(stemsOf(text));
  const added = a.own.filter((stem) => !b.stems.includes(stem));
  const dropped = b.own.filter((stem) => !a.stems.includes(stem));
  const areAlike = 2 * added.length <= a.own.length && 2 * dropped.length <= b.own.length;
  if (!areAlike) {
    const isAboutText = ({ telling }: typeof a) =>
      telling.filter((stem) => inText.has(stem)).length >= Math.max(1, LEAST_SHARE_IN_TEXT * telling.length);
    return !isAboutText(a) && !isAboutText(b);
  }
  const numbersOf = ({ stems }: typeof a) => stems.filter(hasDigit);
  const [numbers, others] = [numbersOf(a), numbersOf(b)];
  // The same numbers in another order are another score.
  if (a.stems.length === b.stems.length && numbers.length === others.length && `${numbers}` !== `${others}`)
    return true;
  const isUnfounded = (stem: string) => !inText.has(stem);
  return added.some((stem) => isUnfounded(stem) && (hasDigit(stem) || dropped.some(isUnfounded)));
}
