import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { decodeBody } from "../../../infra/http/content-encoding.ts";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { headline, range, sitemap, sitePage, teaser } from "../../support/sites.ts";

// The build is what users run. tsx names each closure as it is made, which this code would pay for at every link.
const { FeedError, readFeed } = await import(pathToFileURL(packageFile("dist/services/library.js")).href);

export const about = "Listing pages, sitemaps and JSON lists, from bytes to items";

const documentOf = (bytes, url = "https://example.com/news") => ({ bytes: Buffer.from(bytes), url, contentType: null });

/** Real pages are mostly scripts and wrappers. */
function generatedPage(seed) {
  const wrapped = (html) => `${'<div class="row col-6 gap-2" data-part="cell">'.repeat(8)}${html}${"</div>".repeat(8)}`;
  const teasers = range(seed, seed + 40).map((n) => wrapped(teaser(n, { date: "2026-03-04" })));
  return documentOf(sitePage(teasers.join(""), `<script>${"var state = {a: '<b>'};".repeat(7000)}</script>`));
}

function savedPages(list) {
  const rows = readFileSync(list, "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split("\t"));
  return rows.map(([file, url]) => documentOf(decodeBody(readFileSync(join(dirname(list), file)), null), url));
}

/** The best of several rounds, in the whole process's CPU time. */
function measure(documents, reader, rounds) {
  const read = (document, known?) => {
    try {
      return readFeed(document, { sourceId: 1, reader }, known);
    } catch (error) {
      if (error instanceof FeedError) return undefined;
      throw error;
    }
  };
  const first = documents.map((document) => read(document));
  const best = (isKnown) =>
    Math.min(
      ...range(0, rounds).map(() => {
        const start = process.cpuUsage();
        for (const [index, document] of documents.entries())
          read(document, isKnown ? first[index]?.fingerprints : null);
        const { user, system } = process.cpuUsage(start);
        return (user + system) / 1e6 / documents.length;
      }),
    );
  const shown = (seconds) => (documents.length > 1 ? `${Math.round(1 / seconds)} a second` : `${seconds.toFixed(2)} s`);
  return {
    "mean kB": Math.round(documents.reduce((sum, { bytes }) => sum + bytes.length, 0) / documents.length / 1000),
    items: first.reduce((sum, reading) => sum + (reading?.entries.length ?? 0), 0),
    "first reading, CPU": shown(best(false)),
    "later reading, CPU": shown(best(true)),
  };
}

export async function run({ listings, scale = 1 }: { listings?: string; scale?: number }) {
  const pages = listings ? savedPages(listings) : range(0, 60).map(generatedPage);
  const numbers = range(0, 50_000 * scale);
  const entries = numbers.map((n) => [`https://example.com/news/report-number-${n}`, "2026-03-04T05:06:07+01:00"]);
  const rows = entries.map(([url, date], id) => ({ id, url, date, title: headline(id), summary: headline(id + 1) }));
  return [
    { document: `${pages.length} listing pages`, ...measure(pages, { type: "page" }, 10) },
    { document: "A sitemap", ...measure([documentOf(sitemap(entries))], null, 3) },
    { document: "A JSON list", ...measure([documentOf(JSON.stringify({ rows }))], { type: "json" }, 3) },
  ];
}
