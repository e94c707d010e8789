import { expect, test } from "vitest";
import { looksLikeFeed } from "../../../../services/library.ts";
import { atom, idsOf, itemsOf, jsonFeed, read, refusalOf, rss } from "./documents.ts";

const item = (id: string, description = "<description>Calm</description>") =>
  `<guid>${id}</guid>${description}<title>Title ${id}</title>`;
const LAST = item("c", "<description><![CDATA[Calm]]><!-- end --></description>");
const withMiddle = (description?: string) => rss([item("a"), item("b", description), LAST]);
const CLEAN = withMiddle();

test.each([
  ["a warning before it", `<br />\n<b>Warning</b>: Undefined index in <b>feed.php</b><br />\n${CLEAN}`],
  ["a whole page before it", `<html><body>Oops</body></html>${CLEAN}`],
  ["junk after it", `${CLEAN}\0<script>track("<b>")</script><!-- cached`],
  ["a DOCTYPE", CLEAN.replace("<rss", '<!DOCTYPE rss [<!ENTITY % x SYSTEM "x.dtd">%x;]><rss')],
  ["an unclosed tag", withMiddle("<description><p>Calm<br></description>")],
  ["a stray end tag", withMiddle("<description>Calm</p></div></description></p>")],
  ["an unclosed description", withMiddle("<description>Calm")],
  ["an unclosed CDATA section", withMiddle("<description><![CDATA[Calm</description>")],
  ["an unclosed comment", withMiddle("<description>Calm<!-- more</description>")],
  ["an unclosed quote", withMiddle('<description lang="en>Calm</description>')],
  ["unquoted and reserved attributes", withMiddle('<description a=b constructor="c" __proto__>Calm</description>')],
  ["reserved names", withMiddle("<constructor/><__proto__>x</__proto__><description>Calm</description>")],
  ["an unclosed item", CLEAN.replace("</item>", "")],
  [
    "items that are all closed at the end",
    CLEAN.replaceAll("</item>", "").replace("</channel>", `${"</item>".repeat(3)}$&`),
  ],
  ["a page around it", `<html><body>${CLEAN.slice(CLEAN.indexOf("<rss"))}</body></html>`],
  ["a namespace of its own", CLEAN.replace("<channel", '<channel xmlns="urn:own"')],
  ["XHTML's namespace", CLEAN.replace("<rss", '<rss xmlns="http://www.w3.org/1999/xhtml"')],
  ["an unclosed last item", CLEAN.replace("</item>\n</channel>", "</channel>")],
  ["an item nested in another", withMiddle("<see><item><guid>x</guid></item></see><description>Calm</description>")],
  ["an item in a comment", CLEAN.replace("<item>", "<!-- <item><guid>x</guid></item> --><item>")],
  ["an item in CDATA", withMiddle("<x><![CDATA[</item><item></channel></rss>]]></x><description>Calm</description>")],
  ["capital letters", CLEAN.replace(/<\/?(?:item|title|rss)/g, (tag) => tag.toUpperCase())],
])("a feed with %s gives the clean feed's items", (_, document) => {
  expect(itemsOf(document)).toEqual(itemsOf(CLEAN));
  expect(read(document).cutOff).toBe(false);
});

test.each([
  ["RSS", withMiddle("<description><![CDATA[a </item></rss> b]]></description>"), /(?<!a )<\/item>/g],
  ["Atom", atom(["<id>a</id>", "<id>b</id>", "<id>c</id>"]), /<\/entry>/g],
  ["JSON", jsonFeed(["a", "b", "c"].map((id) => ({ id, title: '"}]\\', _x: [{}], z: 0 }))), /0\}/g],
])("%s cut anywhere gives its whole entries and is marked", (_, document, entryEnd) => {
  const ends = [...document.matchAll(entryEnd)].map((match) => match.index + match[0].length);
  // A cut just after a quoted `</rss>` cannot be told from a whole feed that forgot to end its CDATA.
  for (let length = ends[0]! - 20; length < document.length; length++) {
    if (document.slice(0, length).trimEnd().endsWith("</rss>")) continue;
    const reading = read(document.slice(0, length));
    expect(reading.cutOff).toBe(true);
    expect(idsOf(reading)).toEqual(["a", "b", "c"].slice(0, ends.filter((end) => end <= length).length));
  }
});

test.each([
  '<rdf:RDF xmlns="http://channel.netscape.com/rdf/simple/0.9/"><channel/><item><guid>a</guid></item></rdf:RDF>',
  '<feed xmlns="http://www.w3.org/2005/Atom/1.0"><entry><id>a</id></entry></feed>',
  rss(["<description>Use <item> tags</description><guid>a</guid>"]),
  '{"version":"https://jsonfeed.org/version/1","items":{"2":{"id":"a"}},"title":"PHP"}',
])("%s has one entry", (document) => {
  expect(idsOf(read(document))).toEqual(["a"]);
});

test("a stray backslash in JSON is text", () => {
  const document = jsonFeed([{ id: 1, title: "x" }]).replace('"x"', String.raw`"it\'s C:\dos \\n"`);
  expect(itemsOf(document)).toMatchObject([{ external_id: "1", title: String.raw`it's C:\dos \n` }]);
});

test("JSON from a template may have raw line breaks, last commas and a warning on top", () => {
  const document = 'Notice: x\n{"version":"https://jsonfeed.org/version/1","items":[{"id":"a","title":"x\ny,}",},],}';
  expect(itemsOf(document)).toMatchObject([{ external_id: "a", title: "x y,}" }]);
});

test.each([
  ["", "empty", "empty"],
  ["\ufeff \n", "empty", "empty"],
  ["<!DOCTYPE html><html><body>Nothing here: <rss></rss></body></html>", "html_page", "HTML page"],
  ['{"error":"<rss>"}', "not_a_feed", "JSON, but not a JSON Feed"],
  ["[1, 2]", "not_a_feed", "JSON, but not a JSON Feed"],
  ['<?xml version="1.0"?><catalog><entry/></catalog>', "not_a_feed", "root is <catalog>"],
  ['<opml version="2.0"><head/><body/></opml>', "not_a_feed", "OPML"],
  ["Too many requests", "not_a_feed", "plain text"],
  [Buffer.from([0x1f, 0x8b, 8, 0]), "not_a_feed", "gzip"],
  [Buffer.from("<rss></rss>", "utf16le"), "encoding", "UTF-16"],
  [CLEAN.replace("?>", ' encoding="iso-2022-kr"?>'), "encoding", "not supported"],
])("other document %# is refused for what it is", (document, code, words) => {
  expect(refusalOf(document)).toMatchObject({ code, message: expect.stringContaining(words) });
  expect(looksLikeFeed(Buffer.from(document))).toBe(false);
});

test("a JSON item that cannot be read fails the document rather than vanish", () => {
  expect(refusalOf(jsonFeed([{ id: "a" }, { id: 1 }]).replace("1}", "oops}"))?.code).toBe("malformed");
});

test("feeds look like feeds", () => {
  const versionLast = JSON.stringify({
    items: [{ id: "a".repeat(70_000) }],
    version: "https://jsonfeed.org/version/1",
  });
  for (const document of [CLEAN, atom([]), jsonFeed([]), versionLast])
    expect(looksLikeFeed(Buffer.from(document))).toBe(true);
});
