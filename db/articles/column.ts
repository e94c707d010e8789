import type { ArticleContent } from "../../services/domain/articles/with-article.ts";

/** A row that selects `articleOf(…) AS article`. It is null for an item whose page has not been tried. */
export interface WithArticle {
  article: ArticleContent | null;
}

/** Enough for a summary, and PostgreSQL need not unpack the rest. */
const START = "substr(text, 1, 600)";

/** Tests a row of `articles` against a time. */
export const fetchedAfter = (time: string) => `stamp > extract(epoch FROM ${time}) * 1000000`;

/**
 * An expression for what was read from the page of the item with this id: the whole text, or only its start. With `by`, a
 * time that may be null, a page that was asked for later is left out.
 */
export const articleOf = (itemId: string, text: "whole" | "start" = "whole", by?: string) =>
  `(SELECT json_build_object('text', ${text === "whole" ? "text" : START}, 'title', title, 'author', author, 'language', language)
    FROM articles WHERE item_id = ${itemId}${by ? ` AND (${fetchedAfter(by)}) IS NOT TRUE` : ""})`;
