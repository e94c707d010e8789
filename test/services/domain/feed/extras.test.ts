import { expect, test } from "vitest";
import { Document } from "../../../../services/domain/query/document.ts";
import { matches } from "../../../../services/domain/query/match.ts";
import { parseQuery } from "../../../../services/domain/query/parse.ts";
import { atom, atomItem, idsOf, jsonFeed, read, rss, rssItem } from "./documents.ts";

const finds = (query, document) => matches(parseQuery(query), new Document(read(document).entries[0]!));
const many = Array.from({ length: 16 }, (_, n) => `Alexandra Longname ${n}`).join(", ");

test.each([
  rss(["<dc:creator>Ann Lake</dc:creator><dc:creator>Bo Reed</dc:creator>"]),
  rss([`<dc:creator>${many}, Bo Reed</dc:creator>`]),
  rss(["<title>A</title>"], "<dc:creator>Ann Lake</dc:creator><dc:creator>Bo Reed</dc:creator>"),
  atom(["<author><name>Ann Lake</name></author><author><name>Bo Reed</name></author>"]),
  jsonFeed([{ id: "1", authors: [{ name: "Ann Lake" }, { name: "Bo Reed" }] }]),
])("every author can be found", (document) => expect(finds('author:"Bo Reed"', document)).toBe(true));

test.each([
  ["/u/modbot", "modbot"],
  ["@riverdesk", "riverdesk"],
])("the handle %s can be found, and is not the item's author", (handle, word) => {
  const content = `<title>Flood</title><dc:creator>${handle}</dc:creator>`;
  expect([`author:${word}`, `flood NOT author:${word}`].map((query) => finds(query, rss([content])))).toEqual([
    true,
    false,
  ]);
  expect(rssItem(content).author).toBeNull();
});

test.each([
  "<ruby>大雨<rt>おおあめ</rt></ruby><ruby>警報<rt>けいほう</rt></ruby>",
  "<ruby>大雨<rp>(</rp><rt><span>おおあめ</span><rp>)</ruby><ruby><rb>警報<rt>けいほう</ruby>",
])("a ruby's reading is left out", (html) => {
  expect(rssItem(`<description><![CDATA[${html}です]]></description>`).summary).toBe("大雨警報です");
});

test("an Atom id that is an address stands in for a missing link", () => {
  expect(atomItem("<id>https://example.com/posts/flood.html</id>").url).toBe("https://example.com/posts/flood.html");
  expect(atomItem("<id>tag:example.com,2027:1</id>").url).toBeNull();
});

test.each([
  ["zh-CN", "2025-07-15T07:00:00Z"],
  ["en-US", "2025-07-15T21:00:00Z"],
])("CST in a feed in %s", (language, date) => {
  expect(
    rssItem("<pubDate>Tue, 15 Jul 2025 15:00:00 CST</pubDate>", `<language>${language}</language>`).published_at,
  ).toBe(date);
});

test("a language has one spelling", () => {
  const languageOf = (tag) =>
    read(rss(["<title>A</title>"], `<language>${tag}</language>`)).entries[0]!.details!.language;
  expect(["en-us", "en-Us", "EN_US", "zh-hant", "English"].map(languageOf)).toEqual([
    "en-US",
    "en-US",
    "en-US",
    "zh-Hant",
    "English",
  ]);
});

test.each([
  ["ISO-8859-1", "utf-8", Buffer.from("Река")],
  ["UTF-8", "windows-1251", Buffer.from([0xd0, 0xe5, 0xea, 0xe0])],
])("a header that says %s over %s is reported, and can be overridden", (charset, encoding, title) => {
  const [before, after] = rss(["<title>|</title>"]).replace("?>", ` encoding="${encoding}"?>`).split("|");
  const document = Buffer.concat([Buffer.from(before!), title, Buffer.from(after!)]);
  const contentType = `text/xml; charset=${charset}`;
  expect(read(document, undefined, { contentType }).feed.encoding_fault).toMatch(
    new RegExp(`says ${charset}.* disagree`),
  );
  expect(read(document, undefined, { contentType, encoding })).toMatchObject({
    feed: { encoding_fault: null },
    entries: [{ item: { title: "Река" } }],
  });
});

test("fingerprints of format 1 keep their entries' ids, and reading those again is no news", () => {
  const saved = Buffer.from(
    "bDNUcVpsT3Rzd3dpAHlGYzVDTDVQRW5oVjY5M2EyY2IwMGE4ZDAwMDAwMDAwMW5ld3MAMVpVMmNxbTVYdEpvYjQ1MWNhYTZkNzc5MDAwMDAwMDAwbmV3cw==",
    "base64",
  );
  const reading = read(
    rss(["b", "a"].map((path) => `<guid>news</guid><link>/${path}</link><title>${path}</title>`)),
    saved,
  );
  expect(idsOf(reading)).toEqual(["news#693a2cb00a8d", "news"]);
  expect(reading.arrivals({ standing: "caught_up", addedAt: 0 }).map(({ isNews }) => isNews)).toEqual([false, false]);
});
