const WORDS = "harbour council tide ferry bridge survey flood permit weir lock dredging estuary".split(" ");

/** A headline that differs for each number. */
export const headline = (n) => `The ${WORDS[n % 12]} and the ${WORDS[(n * 5 + 1) % 12]} are in report ${n}`;
export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

export const teaser = (n, { card = "teaser", folder = "news", date = "" } = {}) =>
  `<div class="${card}"><a href="/${folder}/report-number-${n}"><img src="/p/${n}.jpg"></a>
   <h3><a href="/${folder}/report-number-${n}">${headline(n)}</a></h3>${date && `<time datetime="${date}">then</time>`}
   <p>What the inspectors found at site ${n}, and what comes next.</p><a href="/tag/rivers-${n}">Rivers ${n}</a></div>`;

/** A site's page around `main`, with a menu, a sidebar and a footer that all hold links. */
export function sitePage(main, head = "") {
  const links = (folder, count) =>
    range(0, count)
      .map((n) => `<li><a href="/${folder}/${n}">More about ${folder} ${n}</a></li>`)
      .join("");
  return `<!doctype html><html><head><title>Harbour news</title>${head}</head><body><nav><ul>${links("menu", 30)}</ul></nav>
    <main>${main}</main><aside><h2>Most read</h2><ol>${links("popular", 5)}</ol></aside><footer><ul>${links("legal", 12)}</ul></footer></body></html>`;
}

export const listingPage = (numbers, options?) => sitePage(numbers.map((n) => teaser(n, options)).join(""));

const lastmod = (date) => (date ? `<lastmod>${date}</lastmod>` : "");
const located = (name, entries) =>
  entries.map(([url, date]) => `<${name}><loc>${url}</loc>${lastmod(date)}</${name}>`).join("\n");
const root = (name, content) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<${name} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${content}</${name}>`;

/** From `[address, date?]`s. */
export const sitemap = (entries) => root("urlset", located("url", entries));
export const sitemapIndex = (entries) => root("sitemapindex", located("sitemap", entries));
