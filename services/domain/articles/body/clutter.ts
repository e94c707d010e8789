import type { Line } from "./lines.ts";
import { APART, CLUTTER, DOUBTFUL, isForScreenReaders, isHidden } from "./roles.ts";
import { type Box, FULL_PARAGRAPH } from "./survey.ts";

const LONGEST_CAPTION = 150;
const LONGEST_NOTE = { prose: 100, size: 400 };
/** A shorter line may well be said twice. A longer one is a copy for another size of screen, or a pull quote. */
const LONGEST_REFRAIN = 100;
/** So much running text is part of the article whatever it is called, if it is also much of the whole. */
const LARGE_PART = 1000;
const LONGEST_LABEL = 20;
/** The most that a name, a term or a figure within a sentence takes. */
const LONGEST_PHRASE = 60;
/** Lines that are trimmed from an end may add up to this, or to a fifth of the text. More is a poem or a list. */
const MOST_TRIMMED = 300;

const SENTENCE_END = /[.!?:…。！？।؟۔]["'”“’»«」)]?$/;
const ADVERT =
  /^\W*(?:advertisement|advertising|sponsored|(?:story|article) continues (?:below|after)[\w ]*|anzeige|werbung|publicité|publicidade?|pubblicità|advertentie|reklama|annons|реклама|广告|広告)\W*$/i;
const CREDIT = /^[([]?(?:©|copyright (?:©|\d)|(?:photo|foto|image|bild|фото)(?: credits?| source)? ?:)/i;
/** Such as "Read more: " before a link, in any language. */
const POINTER = /^[^:：]{3,25}[:：]/;
const QUOTATION = /^["“„«»「『]/;
/** Thai and Lao end no sentence with a mark. */
const UNPUNCTUATED = /[\u0e00-\u0eff]$/;
const LEAD_NAMES =
  /(?<![a-z])(?:chapo|chapeau|dek|entradilla|intro|lead|lede|standfirst|sub-?(?:title|head(?:line)?)|summary|vorspann)(?![a-z])/i;

export const endsSentence = (line: Line) => SENTENCE_END.test(line.text.slice(-2));

export const breaksOff = (text: string) => /(?:\.\.\.|…)[\])]?$/.test(text.slice(-4));

/** A quotation, or the summary under a headline, often has no full stop. */
export const readsAsText = (line: Line) =>
  endsSentence(line) ||
  QUOTATION.test(line.text) ||
  UNPUNCTUATED.test(line.text.slice(-1)) ||
  LEAD_NAMES.test(line.block.element.rawAttribute("class"));

/** Whether a box within the article is no part of its text. `block` is the box whose line it would stand in. */
export function isClutter(box: Box, block: Box, article: Box): boolean {
  const { element, role, size } = box;
  const { name, tag } = element;
  if (role >= CLUTTER) {
    const isInSentence = !tag.isBlock && size < LONGEST_PHRASE && block.looseSize > LONGEST_PHRASE;
    if (isInSentence) return name === "noscript" || isHidden(element) || isForScreenReaders(element);
    const isMisnamed = box.prose > Math.max(LARGE_PART, article.prose / 2) && box.linked < 0.15 * size;
    return role === APART || !isMisnamed;
  }
  if (!tag.isBlock || tag.isHeading) return false;
  const isLinkList = box.children.length >= 2 && box.linked > 0.8 * size && name !== "p" && name !== "tr";
  if (isLinkList) return size < article.size / 2;
  if (box.hasHeading) return false;
  if (role === DOUBTFUL && box.prose < LONGEST_NOTE.prose && size < LONGEST_NOTE.size) return true;
  const isParagraph = box.prose >= FULL_PARAGRAPH && box.children[0]?.element.name === "p";
  return name === "div" && box.hasImage && size < LONGEST_CAPTION && !isParagraph;
}

/** The lines without labels, pointers to other pages and repeats, and without the short lines at either end. */
export function withoutStrays(lines: Line[]): Line[] {
  const seen = new Set<string>();
  const isRepeat = ({ size, text }: Line) => size > LONGEST_REFRAIN && seen.size === seen.add(text).size;
  const kept = lines.filter((line) => !isStray(line) && !isRepeat(line));
  let start = kept.findIndex(isText);
  if (start < 0) return kept;
  const before = kept[start - 1];
  const opensList = before?.linked === 0 && kept[start]?.block.element.name === "li";
  if (opensList || before?.block.element.tag.isHeading) start--;
  const end = kept.findLastIndex(isText) + 1;
  const most = Math.max(MOST_TRIMMED, totalSize(kept) / 5);
  return kept.slice(
    totalSize(kept.slice(0, start)) > most ? 0 : start,
    totalSize(kept.slice(end)) > most ? kept.length : end,
  );
}

export const totalSize = (lines: Line[]) => lines.reduce((sum, line) => sum + line.size, 0);

function isStray(line: Line): boolean {
  const { text, size, linked, block } = line;
  const { name, tag } = block.element;
  if (size < LONGEST_CAPTION && (ADVERT.test(text) || CREDIT.test(text))) return true;
  if (tag.isHeading || name === "li" || name === "tr") return false;
  if (linked > 0.9 * size) return !(size > FULL_PARAGRAPH && text.endsWith("."));
  if (linked > 0.6 * size && POINTER.test(text) && !endsSentence(line)) return true;
  return name === "div" && block.size < LONGEST_LABEL && !endsSentence(line);
}

function isText(line: Line): boolean {
  const { name, tag } = line.block.element;
  if (tag.isHeading || line.linked >= 0.8 * line.size) return false;
  if (line.size > FULL_PARAGRAPH || name === "tr" || name === "pre") return true;
  return line.size > 15 && (readsAsText(line) || (name === "li" && line.linked === 0));
}
