import { expect, test } from "vitest";
import { extract, jsonLd, newsPage, paragraphs } from "./pages.ts";

const DETAILS = { title: "Sea wall delayed again", author: "Ann Lee", published_at: "2025-03-04T00:00:00Z" };

test.each([
  [
    "JSON-LD",
    {
      head: jsonLd({
        "@graph": [
          { "@type": "NewsArticle", author: { "@id": "#ann" }, datePublished: "2025-03-04T01:00:00+01:00" },
          { "@type": "Person", "@id": "#ann", name: "Ann Lee" },
        ],
      }),
    },
  ],
  [
    "microdata",
    {
      after: `<div itemscope itemtype="http://schema.org/Article"><meta itemprop="datePublished" content="2025-03-04">
        <span itemprop="author" itemscope><meta itemprop="name" content="Ann Lee"></span></div>`,
    },
  ],
  [
    "meta tags",
    {
      head: `<meta name="author" content="https://example.org/ann"><meta name="dc.creator" content="Ann Lee">
        <meta property="article:published_time" content="2025-03-04">`,
    },
  ],
  ["a byline", { under: '<p class="byline">By <a rel="author" href="/ann">Ann Lee</a><p>March 4, 2025 • 3 min read' }],
  [
    "a German byline",
    { under: '<p class="autor">Von Ann Lee</p><time class="updated">5. März 2025</time><time>4. März 2025</time>' },
  ],
])("the author and date are read from %s", (_, parts) => {
  expect(extract(newsPage(parts))).toMatchObject(DETAILS);
});

test("a date that the text speaks of is not the article's", () => {
  const body = `<p>The council voted against it on 4 March 2025.</p>${paragraphs(3)}`;
  expect(extract(newsPage({ body }))).toMatchObject({ author: null, published_at: null });
});

test.each([
  ['<title>Ferry sold - The Courier</title><h1><a href="/">The Courier</a></h1>', "Ferry sold - The Courier"],
  ['<title>The old ferry is sold - Courier</title><h1><a href="/">Courier</a></h1>', "The old ferry is sold"],
  ['<meta property="og:site_name" content="Courier"><title>Courier | Sold</title>', "Sold"],
  ["<title>Ferry &amp; pier sold | Courier</title><h1>News</h1><h2>Ferry &amp; pier sold</h2>", "Ferry & pier sold"],
  ["<h1>Ferry sold</h1>", "Ferry sold"],
])("the title of %s", (html, title) => {
  expect(extract(html + paragraphs(3)).title).toBe(title);
});

const GERMAN = "Der Hafenrat hat am Dienstag erneut über die neue Mauer beraten, konnte sich aber nicht einigen.";
const INDONESIAN = "Dewan pelabuhan kembali bertemu pada hari Selasa untuk membahas tanggul laut yang baru itu.";
const SWAHILI = "Bodi ya bandari ilikutana tena siku ya Jumanne kujadili ukuta mpya wa bahari, lakini haikukubaliana.";
const RUSSIAN = "Совет порта во вторник снова обсуждал новую дамбу, но так и не решил, кто за неё заплатит.";

test.each([
  ["de-AT", GERMAN, "de"],
  ["en", GERMAN, "de"],
  ["en", "港口委员会周二再次开会讨论新的海堤，CNN 报道说，委员们仍然没有就由谁来付款达成一致。", "zh"],
  ["", RUSSIAN, "ru"],
  ["{{lang}}", RUSSIAN, "ru"],
  ["id", INDONESIAN, "id"],
  ["sw", SWAHILI, "sw"],
])("a page that declares '%s' over %s is in %s", (lang, text, language) => {
  expect(extract(newsPage({ lang, body: `<p>${text}`.repeat(4) })).language).toBe(language);
});

test.each([
  ['<link rel="Canonical" href="/wall?id=1&amp;p=2">', "https://example.org/wall?id=1&p=2"],
  ['<link rel="canonical" href="/"><meta property="og:url" content="https://example.org/b">', "https://example.org/b"],
  ['<link rel="canonical" href="https://example.org">', null],
  ['<link rel="canonical" href="javascript:alert(1)">', null],
])("the canonical address of %s", (head, address) => {
  expect(extract(newsPage({ head }), {}, "https://example.org/news/1").canonical_url).toBe(address);
});
