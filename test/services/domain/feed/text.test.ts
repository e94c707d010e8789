import { expect, test } from "vitest";
import { atomItem, itemsOf, jsonFeed, read, rss, rssItem } from "./documents.ts";

test.each([
  ["Mara&amp;#39;s boat", "Mara's boat"],
  ["Flow &lt; 3 but level &gt; 9", "Flow < 3 but level > 9"],
  ["a < b", "a < b"],
  ["a <b and c> d", "a <b and c> d"],
  ["Weir <![CDATA[A]]> and <![CDATA[B]]> shut", "Weir A and B shut"],
  ["Caf&eacute; salt & rope", "Café salt & rope"],
  ["Silt\0 survey&#0;&#1;\x7f\u0086", "Silt survey"],
  ["The &lt;dialog&gt; element", "The <dialog> element"],
  ["The <title> element", "The <title> element"],
  ["&lt;b&gt;Bold&lt;/b&gt; move", "Bold move"],
  [" two\n\t lines\u00a0\u2003apart&nbsp;\u3000", "two lines apart"],
  ["It&#146;s &#x1F30A;", "It’s 🌊"],
  ["Q&A; R&D &copy=2", "Q&A; R&D &copy=2"],
  ["Tide<!-- </title> --> table", "Tide table"],
  ["&#xD800; lone", "\ufffd lone"],
  ["\x1b[32mPassed\x1b[0m", "Passed"],
  ["&#55356;&#57098; &amp;#xD83C;&amp;#xDF0A;", "🌊 🌊"],
  ["&lt;![CDATA[Wrapped]]&gt;", "Wrapped"],
  ["&lt;![CDATA[ starts a section", "<![CDATA[ starts a section"],
  ["  ", null],
])("the title %j reads as %j", (written, title) => {
  expect(rssItem(`<guid>1</guid><title>${written}</title>`).title).toBe(title);
});

test.each([
  ["<![CDATA[<p>One</p><p>Two<br>three</p>]]>", "One Two three"],
  ["<![CDATA[un<b>broken</b> word]]>", "unbroken word"],
  ["<![CDATA[<style>p{}</style>Shown<SCRIPT>if (a<b) x()</SCRIPT><!-- a > b -->]]>", "Shown"],
  ['<![CDATA[<a title="a > b" href=x>Link</a>]]>', "Link"],
  ['<![CDATA[<a href="x>Link</a> on]]>', "Link on"],
  ['<![CDATA[Cut <a href="https://exa]]>', "Cut"],
  ["<![CDATA[<p>Use &lt;em&gt; here</p>]]>", "Use <em> here"],
  ["<![CDATA[&lt;p&gt;Escaped twice&lt;/p&gt;]]>", "Escaped twice"],
  ["Vec&lt;T&gt; and &lt;jo@example.com&gt;, 1 &lt; 2", "Vec<T> and <jo@example.com>, 1 < 2"],
  ["&lt;p&gt;See &lt;https://example.com/&gt;&lt;/p&gt;", "See <https://example.com/>"],
  ["Avoid a &lt;script&gt; tag. More.", "Avoid a <script> tag. More."],
  ["For $i&lt;p \\le q$ and $q&gt;1$", "For $i<p \\le q$ and $q>1$"],
  ["<![CDATA[<div><b>Cut short <p> before its end]]>", "Cut short before its end"],
  ['<![CDATA[<video controls src = "a.mp4">Film]]>', "Film"],
  ["<![CDATA[&lt;p&gt;Escaped twice&lt;/p&gt; <a href='/'>[link]</a>]]>", "Escaped twice [link]"],
  ["&lt;![CDATA[ &lt;p&gt;Wrapped&lt;/p&gt; ]]&gt;", "Wrapped"],
  ["<p>Raw <br> tags <o:p></o:p>", "Raw tags"],
  ['<![CDATA[<img src="a.png">]]>', null],
])("the description %j reads as %j", (written, summary) => {
  expect(rssItem(`<guid>1</guid><description>${written}</description>`).summary).toBe(summary);
});

test.each([
  ['<title type="text">&lt;b&gt;a&lt;/b&gt; &amp;amp; b</title>', "<b>a</b> &amp; b"],
  ['<title type="text">a&amp;nbsp;b&amp;#39;s</title>', "a b's"],
  ['<title type="html">&lt;b&gt;a&lt;/b&gt; &amp;lt;i&amp;gt;</title>', "a <i>"],
  ['<title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><b>a</b> &lt;i&gt;</div></title>', "a <i>"],
  ['<title type="xhtml"><h:div><h:p>a</h:p><h:p>&lt;i&gt;<![CDATA[ <b>]]></h:p></h:div></title>', "a <i> <b>"],
  ['<title type="text/html" mode="base64">PGI+T3R0ZXI8L2I+</title>', "Otter"],
])("Atom's %s reads as %j", (written, title) => {
  expect(atomItem(`<id>1</id>${written}`).title).toBe(title);
});

test("a Bluesky post is plain text, whatever it quotes", () => {
  const post = "<guid>at://did:plc:a/app.bsky.feed.post/3k</guid><description>&lt;b&gt;a&lt;/b&gt;</description>";
  expect(rssItem(post).summary).toBe("<b>a</b>");
});

test("JSON escapes cannot bring in a NUL or a lone surrogate", () => {
  const [item] = itemsOf(jsonFeed([{ id: "a\0\ud800", title: "Silt\0 survey", content_text: "<b>\udc00</b>" }]));
  expect(item).toMatchObject({ external_id: "a\ufffd", title: "Silt survey", summary: "<b>\ufffd</b>" });
});

test("limits count code points, and the cut is trimmed", () => {
  const item = rssItem(`<title>${"🌊".repeat(501)}</title><author>${"a".repeat(199)} b</author>`);
  expect(item.title).toBe("🌊".repeat(500));
  expect(item.author).toBe("a".repeat(199));
});

test("the whole text is the longest body, and is left out when the summary holds it", () => {
  const body = `${"<p>Calm water.</p>".repeat(100)}<p>Otters!</p>`;
  const [long, short] = read(
    rss([
      `<guid>1</guid><description>Teaser</description><content:encoded><![CDATA[${body}]]></content:encoded>`,
      "<guid>2</guid><description>All of it</description>",
    ]),
  ).entries;
  expect(long!.item.summary).toBe("Teaser");
  expect(long!.details!.text).toBe(`${"Calm water. ".repeat(100)}Otters!`);
  expect(short!.details).toBeNull();
});

const titled = (declaration: string, title: number[]) =>
  Buffer.concat([
    Buffer.from(`${declaration}<rss><channel><item><title>`),
    Buffer.from(title),
    Buffer.from('</title><description><![CDATA[<meta charset="koi8-r">]]></description></item></channel></rss>'),
  ]);
const declaring = (encoding: string) => `<?xml version="1.0" encoding="${encoding}"?>`;

test.each([
  [
    "the header over the declaration",
    titled(declaring("utf-8"), [0xba, 0xd3, 0xcb, 0xae]),
    "text/xml; charset=gbk",
    "河水",
  ],
  ["the declaration", titled(declaring("iso-8859-1"), [0x93, 0xe9, 0x94]), "text/xml", "“é”"],
  ["a declaration after blank lines", titled(`\n\n${declaring("windows-1251")}`, [0xff]), null, "я"],
  ["a header that is sent twice", titled("", [0xff]), 'text/xml; charset="cp1251", text/xml', "я"],
  ["a mark over the header", titled("\ufeff", [0xc3, 0xa9]), "text/xml; charset=latin1", "é"],
  ["UTF-8 that claims to be UTF-16", titled(declaring("utf-16"), [0xc3, 0xa9]), "nonsense=", "é"],
  ["UTF-16", Buffer.from(`\ufeff${rss(["<title>é</title>"])}`, "utf16le"), null, "é"],
  ["a mark before JSON", Buffer.from(`\ufeff${jsonFeed([{ title: "é" }])}`), null, "é"],
])("the encoding comes from %s", (_, bytes, contentType, title) => {
  expect(itemsOf(bytes, { contentType })[0]!.title).toBe(title);
});
