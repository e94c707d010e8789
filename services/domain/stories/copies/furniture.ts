import { tokenize } from "../../query/tokens.ts";
import {
  CREDIT,
  CREDIT_WORD,
  NOTICE_PHRASE,
  NOTICE_START,
  PAGE_WORD,
  POINTING_WORD,
  STATUS,
} from "./furniture-words.ts";

/**
 * What a piece of text is, where only one of two items has it.
 * - `furniture` says that it is a byline, a credit or a notice.
 * - An `aside` has no known wording, but talks about the page and not about the world.
 * - A `label` is a few names and no sentence. It may be a byline, or the very thing that sets two items apart.
 */
export type Matter = "nothing" | "furniture" | "aside" | "label" | "news";

/** What an item says of itself, which its header or footer may repeat. */
export interface Names {
  titles: string[];
  /** Its author and its site. */
  owner: string;
}

const MOST_UNITS = 700;
const NOTICE_WORDS = 40;
const LABEL_WORDS = 12;
const WORDS_PER_SIGN = 6;

const BETWEEN_SENTENCES = new RegExp(`(?<=[.!?…]["'”’)\\]]?)\\s+|(?<=[。！？])|\\s[|•]\\s|(?=${NOTICE_START})`, "u");
const OPENS_NOTICE = new RegExp(`^\\P{L}*?${NOTICE_START}`, "u");
const ADDRESS = /https?:\/\/\S+|\S+@\S+|\b(?:[\w-]+\.)+(?:com|org|net|example)\b\S*/g;
const DATE_OR_TIME =
  /\b\d{1,2}:\d\d\b|\b(?:\d{1,2}\S{0,2} \p{L}+\.? |\p{L}+\.? \d{1,2}\S{0,2},? |\d\d?[./]\d\d?[./])?(?<!-)(?:19|20)\d\d(?:-\d\d-\d\d)?\b|\b\d+ min/gu;
const SPEAKS_TO_READER = /\b(?:you|your|our|us)\b/;

function isAside(sentence: string, bare: string, words: number): boolean {
  const count = (pattern: RegExp) => new Set(sentence.toLowerCase().match(pattern)).size;
  if (/\d/.test(bare)) return false;
  const [ofPage, pointing] = [count(PAGE_WORD), count(POINTING_WORD) + count(ADDRESS)];
  // The longer the sentence, the more such words it has by chance.
  return (
    ofPage > 0 && ofPage + pointing >= Math.max(2, words / WORDS_PER_SIGN) && (pointing > 0 || words <= WORDS_PER_SIGN)
  );
}

function sentenceMatter(sentence: string, owner: string): Matter {
  const bare = sentence.replace(ADDRESS, " ").replace(DATE_OR_TIME, " ");
  const tokens = tokenize(bare);
  if (tokens.length > NOTICE_WORDS || STATUS.test(bare)) return "news";
  if (OPENS_NOTICE.test(sentence) || NOTICE_PHRASE.test(sentence)) return "furniture";
  if (tokens.length === 0) return /[\p{L}\p{N}]/u.test(sentence) ? "label" : "nothing";
  if (isAside(sentence, bare, tokens.length)) return "aside";
  if (tokens.length > LABEL_WORDS) return "news";
  const words = Array.from({ length: tokens.length }, (_, index) => tokens.spelled(index));
  const isOwners = (word: string) => word.length > 1 && owner.includes(word.toLowerCase());
  if (words.every(isOwners)) return "furniture";
  if (!words.every((word) => /^\p{Lu}\D*$/u.test(word) || CREDIT_WORD.test(word) || isOwners(word))) return "news";
  if (CREDIT.test(sentence)) return "furniture";
  // "Severity: High" is a field, not a name.
  return /:\s*\S/.test(bare) ? "news" : "label";
}

export function matterOf(piece: string, { titles, owner }: Names): Matter {
  if (piece === "") return "nothing";
  if (piece.length > MOST_UNITS) return "news";
  const rest = titles.reduce((text, title) => text.replaceAll(title, " "), piece);
  const sentences = rest.split(BETWEEN_SENTENCES).map((text) => ({ text, matter: sentenceMatter(text, owner) }));
  // A notice often goes on for another sentence, which speaks to the reader.
  const firstNotice = sentences.findIndex(({ matter }) => matter === "furniture" || matter === "aside");
  const goesOn = (text: string, index: number) =>
    firstNotice >= 0 && index > firstNotice && SPEAKS_TO_READER.test(text) && !/\d/.test(text);
  if (sentences.some(({ text, matter }, index) => matter === "news" && !goesOn(text, index))) return "news";
  // Names that follow furniture belong to it, as "Inc." ends no sentence.
  if (sentences.find(({ matter }) => matter !== "nothing")?.matter === "label") return "label";
  return sentences.some(({ matter }) => matter === "aside") ? "aside" : "furniture";
}
