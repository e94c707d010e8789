import { describe, expect, test } from "vitest";
import { declaredText, jsonLd, metaTags, microdata, typesOf } from "../../../../services/domain/html/declared.ts";
import { PAGE_LIMITS } from "../../../../services/domain/html/limits.ts";
import { Text } from "../../../../services/domain/html/nodes.ts";
import { obstacleOf } from "../../../../services/domain/html/obstacle.ts";
import { Page } from "../../../../services/domain/html/page.ts";
import { select, selectorFault } from "../../../../services/domain/html/select.ts";
import { textOf } from "../../../../services/domain/html/text.ts";

const parse = (html, more = {}) => new Page({ bytes: Buffer.from(html), url: null, contentType: null, ...more });
const outline = (node) => (node instanceof Text ? node.text : `${node.name}(${node.children.map(outline).join(",")})`);

describe("the tree", () => {
  test.each([
    ["<P>a<p>b<div>c</div>", "p(a),p(b),div(c)"],
    ["<ul><li>a<ul><li>b<li>c</ul><li>d</ul>", "ul(li(a,ul(li(b),li(c))),li(d))"],
    ["<table><tr><td>a<td><p>b<tr><td>c</table>d", "table(tbody(tr(td(a),td(p(b))),tr(td(c)))),d"],
    ["<div><table><tr><td>a</div>b</table></div>", "div(table(tbody(tr(td(a,b)))))"],
    ["<head><title>a<b></title><p>c", "head(title(a<b>)),p(c)"],
    ["<script>if (a</b) '<p>'</SCRIPT >x", "script(if (a</b) '<p>'),x"],
    ["<a title='>'>a<a>b</a>", "a(a),a(b)"],
    ["<span><div>a</span>b</div>", "span(div(a,b))"],
    ["<h2>a</h3>b", "h2(a),b"],
    ["a<!-- <p> -->b<!-->c < d &amp; &eacute", "a,b,c < d & é"],
    ["<svg><path/><title/></svg><br>a", "svg(path(),title()),br(),a"],
    ["<body>a</body></html><p>b", "body(a,p(b))"],
    ['a<p class="cut', "a,p()"],
  ])("%s", (html, expected) => {
    expect(outline(parse(html).root)).toBe(`#root(${expected})`);
  });

  test("attributes are read however they are written, and links resolve against <base>", () => {
    const page = parse(`<base href=/news/><a HREF = 'é?a=1&copy=2&amp;b' hidden class=x class=y>`, {
      url: "https://example.org/",
    });
    const [link] = page.all("a");
    expect([link.attribute("class"), link.attribute("hidden"), link.attribute("id")]).toEqual(["x", "", undefined]);
    expect(page.resolve(link.attribute("href"))).toBe("https://example.org/news/%C3%A9?a=1&copy=2&b");
    expect(page.resolve("javascript:alert(1)")).toBeNull();
  });

  test.each([
    ["the header", Buffer.from("<p>\xe4\xe0", "latin1"), "text/html; charset=windows-1251", "да"],
    ["a late meta", Buffer.from(`<!--${" ".repeat(5000)}--><meta charset=koi8-r>\xc4\xc1`, "latin1"), null, "да"],
    ["nothing", Buffer.from("caf\xe9 \x93", "latin1"), null, "café “"],
    ["a byte order mark", Buffer.from("\ufeff<p>да", "utf16le"), null, "да"],
    ["a stale label", Buffer.from("\ufeff<meta charset=iso-8859-1>да"), null, "да"],
  ])("an encoding declared by %s", (_, bytes, contentType, text) => {
    expect(textOf(parse(bytes, { contentType }).root)).toBe(text);
  });

  test.each([
    ["too_deep", () => "<div>".repeat(PAGE_LIMITS.nesting + 1)],
    ["too_large", () => "<br>".repeat(PAGE_LIMITS.elements + 1)],
    ["too_large", () => Buffer.alloc(PAGE_LIMITS.bytes + 1)],
  ])("a page is refused as %s", (code, html) => {
    expect(() => parse(html())).toThrow(expect.objectContaining({ code }));
  });
});

describe("selectors", () => {
  const page = parse("<html><div id=a><p class='x y'>one</p><p>two <b>2</b></p></div><p lang=de>drei</p></html>");

  test.each([
    ["#a > p", ["one", "two 2"]],
    [".y, [lang=de]", ["one", "drei"]],
    ["p:nth-child(2):has(b)", ["two 2"]],
    [":root > div + P", ["drei"]],
  ])("%s", (selector, texts) => {
    expect(select(page, selector).map((element) => textOf(element))).toEqual(texts);
  });

  test("a scope bounds what is found", () => {
    const [scope] = page.all("div");
    expect(select(page, "html p", scope)).toHaveLength(2);
    expect(select(page, ":scope > * > b", scope)).toHaveLength(1);
  });

  test.each(["", "p[", "p:nope", "a,".repeat(600)])("a bad one is named (%#)", (selector) => {
    expect(selectorFault(selector)).toMatch(/^This is not a CSS selector: /);
  });

  test("a slow one is stopped", () => {
    const wide = parse("<p>a</p>".repeat(100_000));
    expect(() => select(wide, "b ~ p ~ p")).toThrow(expect.objectContaining({ code: "too_slow" }));
  });
});

test("declared data is read from JSON-LD, microdata and meta tags", () => {
  const page = parse(`<meta property="OG:Title" content="A &amp; B">
    <script type="application/ld+json">{broken</script>
    <script type="application/ld+json">//<![CDATA[
      {"@graph": [{"@type": ["http://schema.org/NewsArticle"], "headline": "C &amp;\nD"}]} //]]></script>
    <div itemscope itemtype="https://schema.org/Article"><h1 itemprop="headline __proto__">E</h1>
      <p itemprop=author itemscope><b itemprop=name>F</b></p><time itemprop=datePublished datetime=2024>then</time></div>`);
  const [, article] = jsonLd(page);
  expect([typesOf(article), declaredText(article.headline)]).toEqual([["NewsArticle"], "C & D"]);
  expect(microdata(page)[0]).toMatchObject({ headline: ["E"], author: [{ name: ["F"] }], datePublished: ["2024"] });
  expect(metaTags(page).get("og:title")).toBe("A & B");
});

test.each([
  ["bot_challenge", "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue"],
  ["bot_challenge", "<title>Einen Moment</title><script>window._cf_chl_opt={}</script>"],
  ["bot_challenge", "<h1>example.org</h1><p>Please verify you are a human."],
  ["needs_javascript", "<div id=root></div><script src=app.js></script>"],
  [null, `<title>Access denied</title><p>${"A report on how sites verify you are human. ".repeat(40)}`],
  [null, "<p>A short notice."],
])("the obstacle is %s (%#)", (obstacle, html) => {
  expect(obstacleOf(parse(html))).toBe(obstacle);
});
