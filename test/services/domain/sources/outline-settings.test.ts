import fc from "fast-check";
import { expect, test } from "vitest";
import { writeOpml } from "../../../../services/domain/sources/opml-export.ts";
import { readSubscriptionList } from "../../../../services/domain/sources/subscription-list.ts";
import { selectorOfXPath } from "../../../../services/domain/sources/xpath.ts";

const outline = (attributes) =>
  readSubscriptionList(`<opml><body><outline xmlUrl="https://example.com/" ${attributes}/></body></opml>`)[0]!;

test.each([
  ['//div[@class="news item"]', 'div[class="news item"]'],
  ["//ul[@id='a and b']/li[2]//a/@href", 'ul[id="a and b"] > li:nth-of-type(2) a'],
  ["descendant::a[string-length(@href)>0]/@href", 'a[href]:not([href=""])'],
  [".//*[contains(@class, 'x') and not(@hidden)]/text()", '*[class*="x"]:not([hidden])'],
  ["//p[contains(concat(' ', normalize-space(@class), ' '), ' post ')]", 'p[class~="post"]'],
  [".", ""],
  ["@href", ""],
  ["//a/ancestor::article", null],
  ["//li[@class='a'][2]", null],
  ["//a[@x or @y]", null],
  ["a/@title", null],
  ['"Anonymous"', null],
  ["..", null],
])("%s is %j in CSS", (xpath, css) => {
  expect(selectorOfXPath(xpath)).toBe(css);
});

test("FreshRSS's scraped feeds get a reader, or a reason", () => {
  expect(
    outline(
      `type="HTML+XPath" frss:xPathItem="//div[@class=&quot;n&quot;]" frss:xPathItemTitle="descendant::h2" frss:xPathItemContent="." frss:xPathItemAuthor="'Ann'"`,
    ),
  ).toMatchObject({
    reader: { type: "page", items: 'div[class="n"]', title: "h2" },
    note: "Dropped: frss:xPathItemAuthor.",
  });
  expect(outline('type="HTML+XPath" frss:xPathItem="//a/ancestor::li"')).toMatchObject({
    reader: { type: "page" },
    note: expect.stringContaining("finds the page's list itself"),
  });
  expect(
    outline('type="JSON+DotNotation" frss:jsonItem="data.rows" frss:jsonItemTitle="name" frss:jsonItemUid="key"'),
  ).toMatchObject({
    reader: { type: "json", items: "data.rows" },
    mapping: { title: "name", id: "key" },
    note: undefined,
  });
  for (const other of ['type="XML+XPath"', 'type="HTML+XPath+JSON+DotNotation"', 'frss:CURLOPT_POST="1"'])
    expect(outline(other).refusal).toMatch(/^FreshRSS/);
});

test("Miniflux's disabled feeds are paused, and its other settings are named without their values", () => {
  expect(
    outline('xmlns:miniflux="x" miniflux:disabled="true" miniflux:blocklistRules="secret" miniflux:crawler="false"'),
  ).toMatchObject({
    isPaused: true,
    note: "It is disabled in Miniflux, so it is added paused. Dropped: miniflux:blocklistRules.",
  });
});

test("freshet's own export keeps a reader", () => {
  const settings = { reader: { type: "json", items: 'a"b' }, mapping: { id: "key" } } as const;
  const opml = writeOpml([{ url: "https://example.com/", title: null, siteUrl: null, tags: [], ...settings }]);
  expect(readSubscriptionList(opml)).toMatchObject([{ ...settings, note: undefined }]);
});

test("any XPath gives a page reader", () => {
  const piece = fc.constantFrom(
    "//",
    "/",
    "a",
    "*",
    "[",
    "]",
    "@x",
    "=",
    "'",
    "'y'",
    " and ",
    "not(",
    ")",
    "1",
    ".",
    "\\",
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 12 }),
      (pieces) => outline(`type="HTML+XPath" frss:xPathItem="${pieces.join("")}"`).reader?.type === "page",
    ),
    { seed: 20, numRuns: 300 },
  );
});
