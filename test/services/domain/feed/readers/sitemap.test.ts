import { expect, test } from "vitest";
import { joinParts } from "../../../../../services/domain/feed/sitemap/sitemap.ts";
import {
  newestFirst,
  partsToRead,
  recallParts,
  sitemapsInRobots,
} from "../../../../../services/domain/sources/sitemap-index.ts";
import { range, sitemap, sitemapIndex } from "../../../../support/sites.ts";
import { follower } from "./follower.ts";

const at = (path) => `https://example.com/${path}`;

test("a news sitemap gives titles, dates, pictures and keywords, under any prefix", () => {
  const { items, entries, feed } =
    follower()(`\ufeff<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><!-- <urlset> -->
    <urlset xmlns:n="http://www.google.com/schemas/sitemap-news/0.9">
      <url><loc> https://example.com/a?x=1&amp;y=2 </loc><lastmod>2026-03-09</lastmod>
        <n:news><n:publication><n:name>Le Quai</n:name><n:language>fr</n:language></n:publication>
          <n:publication_date>2026-03-04T05:06:07+01:00</n:publication_date>
          <n:title><![CDATA[Marées & écluses, voilà]]></n:title><n:keywords>port, 007</n:keywords></n:news>
        <image:image><image:loc>https://example.com/1.jpg</image:loc></image:image>
        <image:image><image:loc>https://example.com/2.jpg</image:loc></image:image></url>
      <!-- <url><loc>https://example.com/hidden</loc></url> -->
      <url><loc>https://example.com/b</loc><lastmod>2026-03-01</lastmod></url>
      <url><lastmod>2026-03-01</lastmod></url>
    </urlset>`);
  expect(feed).toMatchObject({ format: "sitemap", title: "Le Quai" });
  expect(items).toMatchObject([
    {
      external_id: at("a?x=1&y=2"),
      title: "Marées & écluses, voilà",
      published_at: "2026-03-04T04:06:07Z",
      thumbnail_url: at("1.jpg"),
    },
    { url: at("b"), title: null, published_at: "2026-03-01T00:00:00Z" },
  ]);
  expect(entries[0]!.details).toMatchObject({ categories: ["port", "007"], language: "fr" });
});

test("a new date on every entry changes none, and a cut sitemap gives its whole entries", () => {
  const read = follower();
  const stamped = (count, date) => sitemap(range(0, count).map((n) => [at(n), date]));
  read(stamped(3, "2026-03-01"));
  expect(read(stamped(4, "2026-03-02")).news).toEqual([at(3)]);
  expect(follower()(stamped(3, "").slice(0, -20))).toMatchObject({ cutOff: true, items: [{}, {}] });
  expect(() => follower()(sitemapIndex([[at("a.xml")]]))).toThrow(/index of sitemaps/);
});

test("parts are remembered while others are read, and an old part's old entries are no news", () => {
  const read = follower();
  const part = (entries, since?) => ({ bytes: Buffer.from(sitemap(entries)), since });
  read(joinParts([part([[at("a")]])]));
  const old = part([[at("old"), "2019-01-01"], [at("undated")], [at("late"), "2026-03-02"]], "2019-01-01T00:00:00Z");
  expect(read(joinParts([old, part([[at("b")]])]))).toMatchObject({
    items: { length: 4 },
    news: [at("late"), at("b")],
  });
  expect(read(joinParts([part([[at("a")], [at("c")]])])).items).toHaveLength(1);
});

const NOW = Date.parse("2026-03-10");
const listed = (names, modified: any = () => null) =>
  names.map((name, n) => ({ url: at(name), modified: modified(n) }));
const namesOf = (parts) => parts.map(({ url }) => url.slice(at("").length));

test("parts are ranked by news, date and name, and numbered ones from both ends", () => {
  const names = ["2025-12.xml", "tags.xml", "2026-2.xml", "2026-10.xml", "news.xml"];
  expect(namesOf(newestFirst(listed(names)))).toEqual(["news.xml", "2026-10.xml", "2026-2.xml", "2025-12.xml"]);
  expect(namesOf(newestFirst(listed(range(1, 100)))).slice(0, 4)).toEqual(["1", "99", "2", "98"]);
});

test("of a huge index, only new and changed parts are read, and renaming them all makes none new", () => {
  const before = listed(range(0, 1000), () => "2020-01-01T00:00:00Z");
  const memory = recallParts(before, null, null, NOW);
  const due = (parts) => namesOf(partsToRead(parts, recallParts(parts, memory, NOW, NOW), NOW));
  expect(due(before)).toEqual([]);
  expect(due([...before.with(7, { url: at(7), modified: "2026-03-09T00:00:00Z" }), ...listed(["new"])])).toEqual([
    "new",
    "7",
  ]);
  const renamed = recallParts(listed(range(2000, 2010)), memory, NOW, NOW);
  expect(Object.values(renamed).map(({ passedOver }) => passedOver)).toEqual(Array(10).fill("2026-03-10T00:00:00Z"));
});

test("robots.txt names sitemaps in any case, and one for news goes first", () => {
  const robots =
    "User-agent: *\r\n# Sitemap: /no.xml\r\nSITEMAP : /all.xml\r\nsitemap:https://example.com/news.xml.gz # ours";
  expect(sitemapsInRobots(robots, at("robots.txt"))).toEqual([at("news.xml.gz"), at("all.xml")]);
});
