import { expect, test } from "vitest";
import { storedFingerprints } from "../../../../services/domain/feed/index.ts";
import { atom, idsOf, itemsOf, poll, read, rss, rssItem } from "./documents.ts";

const news = (path: string) => `<guid>news</guid><link>/${path}</link><title>${path}</title>`;
const episode = (n: number, title = `Episode ${n}`) =>
  `<link>https://example.com/</link><title>${title}</title><enclosure url="/${n}.mp3" type="audio/mpeg"/>`;
const report = (text: string, title = "Report") =>
  `<link>/news</link><title>${title}</title><description>${text}</description>`;

test.each([
  ["<yt:videoId>v</yt:videoId><atom:id>i</atom:id><guid>g</guid>", "v"],
  ["<guid>g</guid><atom:id>i</atom:id>", "i"],
  ["<guid> 007 </guid><link>/a</link>", "007"],
  ["<guid/><link>/a</link>", "https://example.com/a"],
  ['<enclosure url="/1.mp3"/>', "https://example.com/1.mp3"],
  ["<title>Only</title>", expect.stringMatching(/^sha256:[0-9a-f]{64}$/)],
])("%s has the id %s", (content, id) => {
  expect(rssItem(content).external_id).toEqual(id);
});

test("long ids that differ only at the end stay different", () => {
  const ids = idsOf(read(rss(["a", "b"].map((end) => `<guid>${"🌊".repeat(600)}${end}</guid>`))));
  expect(new Set(ids).size).toBe(2);
  expect(ids.map((id) => [...id].length)).toEqual([512, 512]);
});

test("of several versions of an entry the newest wins, wherever it stands", () => {
  const version = (day: number) => `<id>e1</id><title>Day ${day}</title><updated>2025-07-0${day}T00:00:00Z</updated>`;
  expect(itemsOf(atom([version(1), version(3), version(2)]))).toMatchObject([{ external_id: "e1", title: "Day 3" }]);
  const [, again, fallen] = poll(...[[1, 3], [1, 3], [1]].map((days) => atom(days.map(version))));
  expect(again!.entries).toEqual([]);
  expect(fallen!.entries).toMatchObject([{ item: { external_id: "e1", title: "Day 1" } }]);
});

test("entries that share a guid are each kept, and a new one adds exactly one", () => {
  const [first, second] = poll(rss(["a", "b", "c"].map(news)), rss(["d", "a", "b", "c"].map(news)));
  expect(new Set(idsOf(first!)).size).toBe(3);
  expect(second!.entries).toMatchObject([{ item: { title: "d" } }]);
  expect(idsOf(first!)).not.toContain(idsOf(second!)[0]);
});

test("an entry keeps its id when others join it or leave", () => {
  const windows = [["a"], ["b", "a"], ["b"], ["c"], ["d", "c"]];
  const readings = poll(...windows.map((paths) => rss(paths.map(news))));
  expect(readings.map(({ entries }) => entries.map(({ item }) => item.title))).toEqual([
    ["a"],
    ["b"],
    [],
    ["c"],
    ["d"],
  ]);
  expect(new Set(readings.flatMap(idsOf)).size).toBe(4);
  const replayed = read(rss(["b", "a"].map(news)), readings[0]!.fingerprints, { all: true });
  expect(idsOf(replayed)).toEqual([...idsOf(readings[1]!), "news"]);
});

test("episodes that all link to the home page keep their ids through a correction", () => {
  const [first, second] = poll(rss([episode(2), episode(1)]), rss([episode(2, "Corrected"), episode(1)]));
  expect(idsOf(second!)).toEqual([idsOf(first!)[0]]);
});

test("entries that share a link and a title are told apart by their text", () => {
  expect(itemsOf(rss([report("New"), report("Old")]))).toMatchObject([{ summary: "New" }, { summary: "Old" }]);
  const other = report("x", "Other");
  const [first, second] = poll(rss([report("May"), other]), rss([report("June"), report("May"), report("y", "Other")]));
  expect(second!.entries.map(({ item }) => item.summary)).toEqual(["June", "y"]);
  expect(idsOf(first!)).not.toContain(idsOf(second!)[0]);
  expect(idsOf(second!)[1]).toBe(idsOf(first!)[1]);
});

test("ids survive a rebuild, which knows nothing but the ids", () => {
  const both = rss(["b", "a"].map(news));
  const [first, second] = poll(rss([news("a")]), both);
  const stored = [...idsOf(second!), ...idsOf(first!)];
  expect(idsOf(read(both, storedFingerprints(stored)))).toEqual(stored);
  expect(idsOf(read(rss([news("b")]), storedFingerprints(stored)))).toEqual([stored[0]]);
});

test("an entry without a guid is known by its link while its date moves", () => {
  const toll = (day: number) => rss([`<title>Toll rises</title><link>/toll</link><pubDate>2025-07-0${day}</pubDate>`]);
  expect(poll(toll(1), toll(2)).flatMap(idsOf)).toEqual(["https://example.com/toll", "https://example.com/toll"]);
});
