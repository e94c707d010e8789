import { extractArticle } from "../../../../services/domain/articles/extract.ts";

export const sentence = (n: number) =>
  `On day ${n} the harbour board met again to discuss the new sea wall, and its members could not agree on who should pay for it.`;

export const sentences = (count: number, from = 1) => Array.from({ length: count }, (_, i) => sentence(from + i));

export const paragraphs = (count: number, from = 1) =>
  sentences(count, from)
    .map((text) => `<p>${text}</p>`)
    .join("\n");

export const jsonLd = (thing: object) => `<script type="application/ld+json">${JSON.stringify(thing)}</script>`;

/** A page with the usual surroundings, and no name that says where the article is. */
export function newsPage({ head = "", under = "", body = paragraphs(6), after = "", lang = "en" } = {}): string {
  return `<!doctype html><html lang="${lang}"><head><title>Sea wall delayed again | The Courier</title>${head}</head><body>
    <div><a href="/">The Courier</a> <a href="/news">News</a> <a href="/sport">Sport</a></div>
    <div class="a1"><h1>Sea wall delayed again</h1>${under}<div class="b2">${body}</div></div>${after}
    <footer><p>The Courier is published by a company that has been doing so since long before you were born.</p></footer>`;
}

export const extract = (html: string | Buffer, selectors = {}, url: string | null = null) =>
  extractArticle({ bytes: Buffer.from(html), url, contentType: null }, selectors);
