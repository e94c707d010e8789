import { expect, test } from "vitest";
import { conformEntry, conformItem } from "../../../../services/domain/feed/index.ts";
import { atom, atomItem, itemsOf, jsonFeed, read, rss, rssItem } from "./documents.ts";

test.each([
  ["<link> /a b </link>", "https://example.com/a%20b"],
  ["<link>HTTP://Bücher.example:80/x/../y?a=1&copy=2</link>", "http://xn--bcher-kva.example/y?a=1&copy=2"],
  ["<link>javascript:alert(1)</link>", null],
  ["<guid>https://example.com/p/7</guid>", "https://example.com/p/7"],
  ['<guid isPermaLink="false">https://example.com/p/7</guid>', null],
  ["<guid>7</guid>", null],
  ["<link><![CDATA[/p?a=1&amp;b=2]]></link>", "https://example.com/p?a=1&b=2"],
  ['<link><a href="/p/7" hreflang="en">View</a></link>', "https://example.com/p/7"],
  ['<atom:link href="/other"/><link>/own</link>', "https://example.com/own"],
])("%s gives the url %s", (content, url) => {
  expect(rssItem(content).url).toBe(url);
});

test("xml:base applies from the feed inwards", () => {
  const entry = '<entry xml:base="log/2025/"><id>e1</id><link rel="edit" href="x"/><link href="otters"/></entry>';
  expect(itemsOf(atom([], entry))[0]!.url).toBe("https://example.com/log/2025/otters");
  const based = atom([], entry).replace("<feed", '<feed xml:base="//cdn.example/a/"');
  expect(itemsOf(based)[0]!.url).toBe("https://cdn.example/a/log/2025/otters");
});

test("a relative link does not inherit the password in the feed's address", () => {
  const [item] = itemsOf(rss(["<link>/a</link>"]), { url: "https://jo:secret@example.com/feed" });
  expect(item!.url).toBe("https://example.com/a");
});

test.each([
  ["<author>jo@example.com (Jo Doe)</author>", "Jo Doe"],
  ["<author>Jo Doe &lt;jo@example.com&gt;</author>", "Jo Doe"],
  ["<author>jo@example.com</author><dc:creator>Jo</dc:creator>", "Jo"],
  ["<author>jo@example.com Jo Doe</author>", "Jo Doe"],
  ["<author>Jo Doe, jo@example.com</author>", "Jo Doe"],
  ["<author>(Jo Doe)</author>", "Jo Doe"],
  ["<author>Jo Doe (Reuters)</author>", "Jo Doe (Reuters)"],
  ["<author>Folding@home team</author>", "Folding@home team"],
  ["<author>jo@example.com, al@example.com</author>", "The Desk"],
  ["<author>@jo</author>", "The Desk"],
  ["<author><name>/u/jo</name><uri>https://example.com/jo</uri></author>", "The Desk"],
  ["<author><email>jo@example.com</email></author>", "The Desk"],
])("%s gives the author %s", (content, author) => {
  expect(rssItem(content, "<managingEditor>desk@example.com (The Desk)</managingEditor>").author).toBe(author);
});

test("an entry's source lends it an author, but not a title or an id", () => {
  const source = "<source><id>other</id><title>Other</title><author><name>Ana</name></author></source>";
  expect(atomItem(`${source}<id>e1</id>`)).toMatchObject({ external_id: "e1", title: null, author: "Ana" });
});

test.each([
  ['<media:content url="/a.jpg" medium="image"/><media:group><media:thumbnail url="/t"/></media:group>', "/t"],
  ['<enclosure url="/e" type="image/png"/><media:content url="/a.jpg"/>', "/a.jpg"],
  ['<enclosure url="/e.jpg" type="application/octet-stream"/>', "/e.jpg"],
  ['<itunes:image href="/i"/><enclosure url="/e" type="image/png"/>', "/e"],
  ['<itunes:image href="/i"/><enclosure url="/e.mp3" type="audio/mpeg"/>', "/i"],
  ['<description><![CDATA[<img src="/body.png">]]></description>', null],
])("%s gives the thumbnail %s", (content, path) => {
  expect(rssItem(content, '<itunes:image href="/feed.png"/>').thumbnail_url).toBe(path && `https://example.com${path}`);
});

test("a picture's caption never displaces the entry's text, but a video's description does", () => {
  const media = (type: string) =>
    `<media:content url="/m" type="${type}"><media:description>Caption</media:description></media:content>`;
  expect(rssItem(`${media("image/png")}<description>Own</description>`).summary).toBe("Own");
  expect(rssItem(media("image/png")).summary).toBe("Caption");
  expect(rssItem(`${media("video/mp4")}<description>Own</description>`).summary).toBe("Caption");
});

test("elements are matched by namespace and not by prefix", () => {
  const item = rssItem(
    '<dc:creator xmlns:dc="urn:other">No</dc:creator><title xmlns="urn:other">No</title>' +
      '<x:creator xmlns:x="http://purl.org/dc/elements/1.1/">Yes</x:creator>',
  );
  expect(item).toMatchObject({ author: "Yes", title: null });
  const prefixed =
    '<q:feed xmlns:q="http://www.w3.org/2005/Atom"><q:entry><q:id>e1</q:id><q:title>Reeds</q:title></q:entry></q:feed>';
  expect(itemsOf(prefixed)).toMatchObject([{ external_id: "e1", title: "Reeds" }]);
});

const BLOG = "<link>https://example.com/</link>";
const WATCH = "<link>https://www.youtube.com/watch?v=abc</link>";

test.each([
  ["PeerTube", "video", "<generator>PeerTube - https://example.com</generator>", "<link>/w/1</link>"],
  ["Vimeo", "video", "<link>https://vimeo.com/jo/videos</link>", "<guid>c1</guid><link>https://vimeo.com/12</link>"],
  ["Mastodon", "post", "<generator>Mastodon v4.3.0</generator>", "<link>/@jo/1</link>"],
  ["Bluesky", "post", "", "<guid>at://did:plc:abc/app.bsky.feed.post/3k</guid>"],
  ["Reddit", "post", "<link>https://www.reddit.com/r/a</link>", "<link>https://www.reddit.com/r/a/comments/1/</link>"],
  ["a blog that embeds a video", "article", BLOG, '<link>/a</link><media:content url="/v.mp4" medium="video"/>'],
  ["a blog that links to a video", "article", BLOG, `<guid>1</guid>${WATCH}`],
  ["a podcast whose home is on YouTube", "article", "<link>https://www.youtube.com/c/jo</link>", "<link>/ep1</link>"],
])("an entry of %s is of kind %s", (_, kind, head, content) => {
  expect(rssItem(content, head).kind).toBe(kind);
});

test("only a live item that is live is a stream, and a source may override any kind", () => {
  const live = (status: string) => `<podcast:liveItem status="${status}"><guid>${status}</guid></podcast:liveItem>`;
  const feed = rss([], live("live") + live("ended"));
  expect(itemsOf(feed).map(({ kind }) => kind)).toEqual(["stream", "article"]);
  expect(itemsOf(feed, { kind: "post" }).map(({ kind }) => kind)).toEqual(["post", "post"]);
});

test("a cut inside a character is not taken for another encoding", () => {
  const whole = Buffer.from(rss(["<title>a</title>", "<title>川</title>"]));
  const cut = whole.subarray(0, whole.indexOf("川") + 2);
  expect(read(cut)).toMatchObject({ cutOff: true, feed: { invalid_utf8: false } });
});

test("the feed's head and an entry's details are read", () => {
  const head = `${BLOG}<ttl>60</ttl><language>en</language><image><title>Logo</title><link>/logo</link></image>
    <atom:link rel="hub" href="https://hub.example/"/><atom:link rel="self" href="/self"/>`;
  const content = '<category>A</category><category>A</category><enclosure url="/1.mp3" type="audio/mpeg" length="12"/>';
  const { feed, entries } = read(rss([content], head));
  expect(feed).toEqual({
    format: "rss",
    title: "Riverside",
    site_url: "https://example.com/",
    self_url: "https://example.com/self",
    hub_url: "https://hub.example/",
    ttl_minutes: 60,
    complete: false,
    entry_count: 1,
    invalid_utf8: false,
    encoding_fault: null,
    new_url: null,
    unsteady_ids: false,
    unsteady_numbers: false,
  });
  expect(entries[0]!.details).toEqual({
    text: null,
    categories: ["A"],
    enclosures: [{ url: "https://example.com/1.mp3", media_type: "audio/mpeg", bytes: 12 }],
    language: "en",
    structured: null,
  });
});

test("a JSON Feed's numeric ids are exact, and members of the wrong type are ignored", () => {
  const numeric =
    '{"version":"https://jsonfeed.org/version/1.1","items":[{"id":9007199254740992},{"id":9007199254740993}]}';
  expect(itemsOf(numeric).map((item) => item.external_id)).toEqual(["9007199254740992", "9007199254740993"]);
  const odd = jsonFeed([{ id: "a", title: {}, url: [], authors: 3, tags: "x", attachments: [null] }]);
  expect(itemsOf(odd)).toMatchObject([{ external_id: "a", title: null, url: null }]);
});

test("an outside item is cleaned and cut", () => {
  const item = { source_id: 1, external_id: " a\0 ", title: " <b>\n x ", url: "ftp://a/", kind: "post" } as const;
  expect(conformItem({ ...item, summary: "s".repeat(600), published_at: "2025-07-15T09:30:00.5+02:00" })).toEqual({
    source_id: 1,
    external_id: "a",
    title: "<b> x",
    url: null,
    author: null,
    summary: "s".repeat(500),
    thumbnail_url: null,
    published_at: "2025-07-15T07:30:00Z",
    kind: "post",
  });
  expect(() => conformItem({ ...item, external_id: " \0" })).toThrow("external_id is blank");
  const enclosures = [{ url: "data:,", media_type: null, bytes: null }];
  const details = { text: "a\0", categories: ["\0"], enclosures, language: null, structured: null };
  expect(conformEntry({ item: conformItem(item), details }).details).toMatchObject({
    text: "a",
    categories: [],
    enclosures: [],
  });
});
