import type { PageErrorCode } from "../html/limits.ts";
import { OBSTACLE_MESSAGES } from "../html/obstacle.ts";

/** Why a page gave no text. */
export type Reason = keyof typeof REASON_MESSAGES | PageErrorCode;

export const REASON_MESSAGES = {
  ...OBSTACLE_MESSAGES,
  consent_wall: "The site asks for consent to cookies in place of the article.",
  paywall: "The page has only the start of the article, and the rest is for subscribers.",
  not_html: "This is not an HTML page.",
  no_match: "The selector matches no text on the page.",
  no_article: "The page has no article.",
};

/** What a page holds. Either `text` is null, or `reason` and `message` are. */
export interface Article {
  title: string | null;
  author: string | null;
  published_at: string | null;
  language: string | null;
  canonical_url: string | null;
  /** Paragraphs, with a blank line between them. */
  text: string | null;
  reason: Reason | null;
  /** The reason as a sentence for the user. */
  message: string | null;
}

export const NO_DETAILS = { title: null, author: null, published_at: null, language: null, canonical_url: null };

export interface Selectors {
  /** CSS for the elements that hold the article. Without it, the article is looked for. */
  select?: string | null;
  /** CSS for the elements to leave out. */
  exclude?: string | null;
}
