import { DETAIL_LIMITS } from "../feed/limits.ts";
import { cutToBytes } from "../feed/text/clean.ts";
import { PageError } from "../html/limits.ts";
import type { Element } from "../html/nodes.ts";
import { Page, type PageDocument } from "../html/page.ts";
import { type Article, NO_DETAILS, REASON_MESSAGES, type Selectors } from "./article.ts";
import { cleanLine } from "./body/lines.ts";
import { authorOf, bylineArea, dateOf } from "./details/byline.ts";
import { canonicalOf } from "./details/canonical.ts";
import { Declarations } from "./details/declarations.ts";
import { languageOf } from "./details/language.ts";
import { titleOf } from "./details/title.ts";
import { findText } from "./text.ts";

const OTHER_MEDIA = /^\s*(?:image\/|audio\/|video\/|application\/(?:pdf|zip|json|(?:rss|atom)\+xml))/i;
/** How a PDF, a JSON document or a feed starts, and the bytes that only a binary file has. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const OTHER_START = /^(?:%PDF-|\s*\[?\s*\{\s*"|(?:<\?[^>]*>|\s)*<(?:rss|feed|rdf:RDF)\b|[^<]*?\0[\0-\x08])/;

/** The article on a page, or why there is none. No input makes it throw. */
export function extractArticle(document: PageDocument, selectors: Selectors = {}): Article {
  if (!mayBeHtml(document)) return { ...NO_DETAILS, text: null, reason: "not_html", message: REASON_MESSAGES.not_html };
  try {
    return read(new Page(document), selectors);
  } catch (error) {
    if (!(error instanceof PageError)) throw error;
    return { ...NO_DETAILS, text: null, reason: error.code, message: error.message };
  }
}

function mayBeHtml({ bytes, contentType }: PageDocument): boolean {
  return (
    !OTHER_MEDIA.test(contentType ?? "") && !OTHER_START.test(Buffer.from(bytes.subarray(0, 256)).toString("latin1"))
  );
}

function read(page: Page, selectors: Selectors): Article {
  const declared = new Declarations(page);
  const { title, headline } = titleOf(page, declared);
  const { text, reason } = findText(page, declared, headline, selectors);
  const message = reason && REASON_MESSAGES[reason];
  // The title and address of such a page are the wall's, and are the same for every article.
  if (reason === "bot_challenge" || reason === "consent_wall") return { ...NO_DETAILS, text, reason, message };

  let elements: Element[] | undefined;
  const area = () => {
    elements ??= bylineArea(page, headline);
    return elements;
  };
  return {
    title: (title && cleanLine(title)) || null,
    author: authorOf(declared, area),
    published_at: dateOf(declared, area),
    language: languageOf(page, declared, text),
    canonical_url: canonicalOf(page, declared),
    text: text && cutToBytes(text, DETAIL_LIMITS.textBytes),
    reason,
    message,
  };
}
