import { expect, test } from "vitest";
import { storedFingerprints } from "../../../../services/domain/feed/index.ts";
import { atom, COMPLETE, idsOf, jsonFeed, poll, read, rss } from "./documents.ts";

const feedOf = (ids: string, head = "") =>
  rss(
    [...ids].map((id) => `<guid>${id}</guid><link>${id}</link>`),
    head,
  );
const cutBefore = (document: string, text: string) => document.slice(0, document.indexOf(text));
const tombstone = (id: string, day: number) => `<at:deleted-entry ref="${id}" when="2025-07-0${day}T00:00:00Z"/>`;

test("only new and edited entries are given, in XML and in JSON", () => {
  const [, xml] = poll(feedOf("ab"), feedOf("cab", "<lastBuildDate>now</lastBuildDate>").replace("<link>b", "<link>B"));
  expect(idsOf(xml!)).toEqual(["c", "b"]);
  expect(xml!.feed.entry_count).toBe(3);
  const [, json] = poll(jsonFeed([{ id: "a" }]), jsonFeed([{ id: "b" }, { id: "a" }]));
  expect(idsOf(json!)).toEqual(["b"]);
});

test("an undated entry is given once and stays undated", () => {
  const notice = rss(["<guid>n1</guid><title>Ferry notice</title>"]);
  expect(poll(notice, notice, notice).flatMap(({ entries }) => entries)).toMatchObject([
    { item: { published_at: null } },
  ]);
});

test("an entry from the future does not hide later ones", () => {
  const [future, today] = [
    "<guid>a</guid><pubDate>2099-01-01</pubDate>",
    "<guid>b</guid><pubDate>2025-07-15</pubDate>",
  ];
  expect(idsOf(poll(rss([future]), rss([future, today]))[1]!)).toEqual(["b"]);
});

test.each([
  ["the feed's author", feedOf("a", "<dc:creator>Jo</dc:creator>"), {}],
  ["the feed's language", feedOf("a", "<language>de</language>"), {}],
  ["the generator", feedOf("a", "<generator>Mastodon v4</generator>"), {}],
  ["xml:base", feedOf("a").replace("<channel", '<channel xml:base="/new/"'), {}],
  ["a namespace", feedOf("a").replace("<rss", '<rss xmlns:dc="urn:other"'), {}],
  ["the final address", feedOf("a"), { url: "https://example.org/" }],
  ["the kind override", feedOf("a"), { kind: "video" }],
])("an unchanged entry is read again after a change of %s", (_, document, options) => {
  expect(idsOf(read(document, read(feedOf("a")).fingerprints, options))).toEqual(["a"]);
});

test("the same bytes are read again under another charset", () => {
  const document = rss(["<title>é</title>"]);
  const { entries } = read(document, read(document).fingerprints, { contentType: "text/xml; charset=latin1" });
  expect(entries).toMatchObject([{ item: { title: "Ã©" } }]);
});

test("view counts are no change", () => {
  const video = (views: number, title: string) =>
    atom([
      `<yt:videoId>v</yt:videoId><title>${title}</title><media:group><media:community>
       <media:starRating count="${views}"/><media:statistics views="${views}"/></media:community></media:group>`,
    ]).replace("<feed", '<feed xmlns:yt="http://www.youtube.com/xml/schemas/2015"');
  expect(poll(video(1, "A"), video(20, "A"), video(30, "B")).map(idsOf)).toEqual([["v"], [], ["v"]]);
});

test("an entry that leaves a window is not withdrawn, and an empty moment changes nothing", () => {
  const readings = poll(feedOf("ab"), feedOf("ca"), feedOf(""), feedOf("ca"));
  expect(readings.map(idsOf)).toEqual([["a", "b"], ["c"], [], []]);
  expect(readings.flatMap(({ withdrawn }) => withdrawn)).toEqual([]);
});

test("a complete feed withdraws what it lacks, once, and may bring it back", () => {
  const readings = poll(...["ab", "a", "a", "ab", ""].map((ids) => feedOf(ids, COMPLETE)));
  expect(readings.map(({ withdrawn }) => withdrawn)).toEqual([[], ["b"], [], [], ["a", "b"]]);
  expect(idsOf(readings[3]!)).toEqual(["b"]);
});

test("stored ids can be withdrawn without ever having been read", () => {
  const reading = read(feedOf("a", COMPLETE), storedFingerprints(["a", "b"]));
  expect([idsOf(reading), reading.withdrawn]).toEqual([["a"], ["b"]]);
});

test("a cut-off document only adds, and the next whole one finishes its work", () => {
  const whole = feedOf("dab", COMPLETE);
  const [, cut, next] = poll(feedOf("abc", COMPLETE), cutBefore(whole, "<link>b"), whole);
  expect(cut).toMatchObject({ cutOff: true, withdrawn: [] });
  expect(idsOf(cut!)).toEqual(["d"]);
  expect([idsOf(next!), next!.withdrawn]).toEqual([["d"], ["c"]]);
});

test("a tombstone withdraws once, unless the entry was published again later", () => {
  const entry = (day: number) => `<id>a</id><updated>2025-07-0${day}T00:00:00Z</updated>`;
  const deleted = tombstone("a", 2);
  const readings = poll(atom([entry(1)]), atom([entry(2)], deleted), atom([], deleted), atom([entry(3)], deleted));
  expect(readings.map(({ withdrawn }) => withdrawn)).toEqual([[], ["a"], [], []]);
  expect(readings.map(idsOf)).toEqual([["a"], [], [], ["a"]]);
});

test("YouTube's tombstone names the video's id, and one in a cut-off document waits", () => {
  const document = atom([], tombstone("yt:video:v1", 1));
  expect(read(document).withdrawn).toEqual(["v1"]);
  expect(read(cutBefore(document, "</feed>")).withdrawn).toEqual([]);
});
