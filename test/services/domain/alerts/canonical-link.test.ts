import { expect, it } from "vitest";
import { canonicalLink, searchablePartOf } from "../../../../services/domain/alerts/canonical-link.ts";

it.each([
  "http://example.com/p/7?a=1&b=2",
  "https://WWW.Example.com:443/p/7/?b=2&a=1#comments",
  "https://example.com/p/7?source=rss-b4981c59ffa5------2&a=1&b=2&src=rss&rss=1&maca=en-rss&feature=youtube_gdata",
  "http://example.com:80/%70/7?a=%31&&b=2",
  "https://example.com/p/7?utm_source=rss&a=1&UTM_Medium=x&b=2&fbclid=1&gclid=2&mc_cid=3&mc_eid=4",
  "https://example.com/p/7?ref=rss&ref_src=tw&at_medium=RSS&at_campaign=KARANGA&a=1&b=2&amp;utm_term=x",
])("gives %s the plain spelling", (link) => expect(canonicalLink(link)).toBe("example.com/p/7?a=1&b=2"));

it("keeps apart links that can be different pages", () => {
  const links = [
    "/p",
    "/P",
    "/p?id=1",
    "/p?id=2",
    "/p?pk_id=2",
    "/p?reference=1",
    "/p?source=atomic",
    "/p?src=a.png",
    "/p?rss=12",
    ":8080/p",
    "/p?q=%BA%D3",
    "/p?q=%CB%AE",
    "/a%2Fb",
    "/a/b",
  ];
  expect(new Set(links.map((rest) => canonicalLink(`https://example.com${rest}`))).size).toBe(links.length);
});

it.each([
  ["https://www.example.com/news/Dam-opens/?utm_source=a", "/news/Dam-opens"],
  ["https://example.com/?b=2&p=1234", "p=1234"],
  ["https://example.com/s?q=high+water", "q=high"],
  ["https://example.com/", ""],
])("can look for %s by %j", (link, part) => {
  expect(searchablePartOf(canonicalLink(link)!)).toBe(part);
  expect(link).toContain(part);
});

it.each([null, "", "not a link", "mailto:jo@example.com"])("has none for %s", (link) => {
  expect(canonicalLink(link)).toBeNull();
});
