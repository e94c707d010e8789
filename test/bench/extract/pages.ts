import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { newsPage, paragraphs } from "../../services/domain/articles/pages.ts";

export interface SavedPage {
  bytes: Buffer;
  /** The article, where it is known. */
  text?: string;
}

/** The pages that `expected.ndjson` lists, each as `{"file", "text"}`, or else every page in the folder. */
export function pagesIn(folder: string): SavedPage[] {
  const list = join(folder, "expected.ndjson");
  const pages = existsSync(list)
    ? readFileSync(list, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : readdirSync(folder).flatMap((file) => (/\.html?(\.gz)?$/.test(file) ? { file } : []));
  if (pages.length === 0) throw new Error(`${folder} has neither expected.ndjson nor .html files.`);
  return pages.map(({ file, text }) => {
    const bytes = readFileSync(join(folder, file));
    return { bytes: file.endsWith(".gz") ? gunzipSync(bytes) : bytes, text };
  });
}

/** Their texts are not given, since a score on pages of our own making would say nothing. */
export function generatedPages(count: number): SavedPage[] {
  const script = `<script>${"window.state.push({id: 1, html: '<b>x</b>'});".repeat(2000)}</script>`;
  const menu = `<ul class="menu">${'<li class="menu-item"><a href="/section">A section</a></li>'.repeat(400)}</ul>`;
  return Array.from({ length: count }, (_, index) => ({
    bytes: Buffer.from(newsPage({ head: script, body: paragraphs(5 + (index % 40)), after: menu })),
  }));
}
