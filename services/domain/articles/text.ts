import { plainText } from "../feed/text/plain-text.ts";
import type { Element } from "../html/nodes.ts";
import { obstacleOf } from "../html/obstacle.ts";
import type { Page } from "../html/page.ts";
import { select } from "../html/select.ts";
import type { REASON_MESSAGES, Selectors } from "./article.ts";
import { type Body, chosenBody, findBody } from "./body/body.ts";
import { breaksOff, endsSentence, totalSize } from "./body/clutter.ts";
import { cleanLine, type Line } from "./body/lines.ts";
import { APART } from "./body/roles.ts";
import { FULL_PARAGRAPH, type Survey, survey } from "./body/survey.ts";
import type { Declarations } from "./details/declarations.ts";
import { chargesFor, isConsentNotice, isPaywallStub } from "./walls.ts";

/** A shorter `articleBody` is a summary of the text that is shown. */
const SHORTEST_DECLARED = 500;
/** A longer text is an article, whatever else the page looks like. */
const LONGEST_DOUBTED = 1500;
/** A longer text in `<noscript>` is the article, and not a request to turn JavaScript on. */
const LONGEST_SHELL = 500;

export type Finding = { text: string; reason: null } | { text: null; reason: keyof typeof REASON_MESSAGES };

/** The article's text, or why the page has none. */
export function findText(
  page: Page,
  declared: Declarations,
  headline: Element | undefined,
  selectors: Selectors,
): Finding {
  const boxes = survey(page, new Set(selectors.exclude ? select(page, selectors.exclude) : []));
  const [root] = boxes;
  const body = selectors.select
    ? chosenBody(select(page, selectors.select), boxes)
    : root && findBody(root, boxes, headline);
  const shown = body?.lines.map((line) => line.text).join("\n\n") ?? "";
  const isNotice = Boolean(body && isConsentNotice(body, declared));

  // What a selector would leave out cannot be told in the declared text.
  const stated = selectors.select || selectors.exclude ? null : declaredBody(declared, isNotice ? 0 : shown.length);
  if (stated) return { text: [...linesLacking(stated, isNotice ? null : body), stated].join("\n\n"), reason: null };

  const obstacle = shown.length < LONGEST_DOUBTED ? obstacleOf(page) : null;
  if (obstacle === "bot_challenge") return { text: null, reason: obstacle };
  if (body && isNotice) {
    const isBanner = totalSize(body.lines) < (root?.size ?? 0) / 4;
    return { text: null, reason: isBanner ? "no_article" : "consent_wall" };
  }
  if (body && isPaywallStub(body, declared, boxes)) return { text: null, reason: "paywall" };
  if (!selectors.select) {
    const isShell = obstacle === "needs_javascript" && shown.length < LONGEST_SHELL;
    const isArticle = body && !isShell && isProse(body) && !isAside(body, boxes, headline);
    return isArticle ? { text: shown, reason: null } : { text: null, reason: obstacle ?? "no_article" };
  }
  if (shown) return { text: shown, reason: null };
  // The selector is not at fault if a wall stands where the article should be.
  const { reason } = findText(page, declared, headline, {});
  return { text: null, reason: reason === null || reason === "no_article" ? "no_match" : reason };
}

/** Whether a page with nothing better gave a short text from its footer or its comments. */
function isAside({ element, lines }: Body, boxes: Survey, headline: Element | undefined): boolean {
  if (!headline || totalSize(lines) > LONGEST_DOUBTED) return false;
  for (let outer: Element | null = element; outer && !outer.contains(headline); outer = outer.parent) {
    if (boxes[outer.index]?.role === APART) return true;
  }
  return false;
}

function isProse({ lines }: Body): boolean {
  const unlinked = lines.filter((line) => line.linked < 0.5 * line.size);
  return (
    totalSize(unlinked) > FULL_PARAGRAPH ||
    unlinked.some((line) => line.size > FULL_PARAGRAPH / 4 && endsSentence(line))
  );
}

/** The text that the page declares, if that is far more than it shows: pages that a script fills in have it so. */
function declaredBody(declared: Declarations, shownLength: number): string | null {
  const parts = declared.texts();
  const isWhole = shownLength === 0 && !chargesFor(declared);
  const enough = Math.max(isWhole ? FULL_PARAGRAPH : SHORTEST_DECLARED, 2 * shownLength);
  if (parts.reduce((sum, part) => sum + part.length, 0) < enough) return null;
  const paragraphs = parts.flatMap((part) => part.split(/<\/p>/i.test(part) ? /(?<=<\/p>)/i : "\n"));
  const text = paragraphs.flatMap((paragraph) => cleanLine(plainText(paragraph, "unsure")) || []).join("\n\n");
  return text.length >= enough && !breaksOff(text) ? text : null;
}

/** The paragraphs that are shown and not declared, such as a live blog's introduction. */
function linesLacking(stated: string, body: Body | null | undefined): string[] {
  const openingOf = (text: string) => text.replace(/\s/g, "").slice(0, FULL_PARAGRAPH / 2);
  const declared = new Set(stated.split("\n\n").map(openingOf));
  const isLacking = ({ size, text }: Line) => size > FULL_PARAGRAPH && !declared.has(openingOf(text));
  return body?.lines.filter(isLacking).map(({ text }) => text) ?? [];
}
