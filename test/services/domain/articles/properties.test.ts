import fc from "fast-check";
import { expect, test } from "vitest";
import { Page } from "../../../../services/domain/html/page.ts";
import { extract, jsonLd, newsPage, sentence, sentences } from "./pages.ts";

const SETTINGS = { seed: 17, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

const name = fc.constantFrom(
  ..."a article b body br div h1 h2 head html li meta noscript p pre script svg table td time title tr ul x-y".split(
    " ",
  ),
);
const attribute = fc.constantFrom(
  ...[
    "",
    "/",
    " hidden",
    ' class="comments"',
    " class=entry-content",
    ' href="/a"',
    " lang=zz",
    ' a="',
    " =",
    " itemscope",
  ],
  ...[
    " itemprop=author",
    " itemprop='__proto__ datePublished'",
    " itemscope itemtype=/Article",
    " class='byline date'",
  ],
);
const declared = fc
  .dictionary(
    fc.constantFrom("author", "headline", "articleBody", "datePublished", "inLanguage", "publisher", "@id", "@graph"),
    fc.jsonValue({ maxDepth: 2 }),
  )
  .map((values) => jsonLd({ "@type": "Article", ...values }));
const piece = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(name, attribute).map(([tag, rest]) => `<${tag}${rest}>`) },
  { weight: 2, arbitrary: name.map((tag) => `</${tag}>`) },
  { weight: 2, arbitrary: fc.nat(9).map(sentence) },
  fc.constantFrom("<", "</", "<!--", "-->", "&", "&#0;", "&#xd800;", "&#1;", "\0", '"'),
  fc.string({ unit: "binary", maxLength: 8 }),
  declared,
);
const soup = fc.array(piece, { maxLength: 80, size: "max" }).map((pieces) => Buffer.from(pieces.join("")));
const damaged = fc.tuple(fc.nat(1200), fc.nat(200), fc.uint8Array()).map(([at, gap, junk]) => {
  const page = Buffer.from(newsPage());
  return Buffer.concat([page.subarray(0, at), junk, page.subarray(at + gap)]);
});

test("any bytes give clean text or a reason", () => {
  const property = fc.property(
    fc.oneof(soup, damaged),
    fc.constantFrom({}, { select: "p" }, { exclude: "div" }),
    (bytes, selectors) => {
      const article = extract(bytes, selectors);
      expect(article.text === null).toBe(article.reason !== null);
      for (const value of Object.values(article).filter((one) => one !== null)) {
        expect(value).toMatch(/^\S(?:.*\S)?$/s);
        expect(value).not.toMatch(/(?!\n)\p{Cc}|\p{Cs}/u);
      }
    },
  );
  fc.assert(property, SETTINGS);
});

test("an element's descendants are those that follow it up to its last", () => {
  const inside = (element) =>
    element.children.flatMap((child) => (child.children ? [child.index, ...inside(child)] : []));
  const property = fc.property(soup, (bytes) => {
    const page = new Page({ bytes, url: null, contentType: null });
    const followers = page.elements.map((element) => page.descendants(element).map(({ index }) => index));
    expect(followers).toEqual(page.elements.map(inside));
  });
  fc.assert(property, SETTINGS);
});

test("no paragraph is lost, however each is wrapped", () => {
  const wrappers = fc.array(fc.constantFrom("div", "section", "span", "blockquote"), { maxLength: 3 });
  const property = fc.property(fc.array(wrappers, { minLength: 2, maxLength: 20 }), (all) => {
    const wrap = (html, tag) => `<${tag}>${html}</${tag}>`;
    const body = all.map((tags, i) => tags.reduce(wrap, `<P>${sentence(i + 1)}</p\n>`)).join("");
    expect(extract(newsPage({ body })).text).toBe(sentences(all.length).join("\n\n"));
  });
  fc.assert(property, SETTINGS);
});
