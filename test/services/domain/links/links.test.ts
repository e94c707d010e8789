import { expect, it } from "vitest";
import { canonicalLink } from "../../../../services/domain/links/canonical.ts";
import { pageOf, reachOf } from "../../../../services/domain/links/reach.ts";
import { unwrap } from "../../../../services/domain/links/unwrap.ts";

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

const googleNews = Buffer.from("\x08\x13\x22\x18https://example.com/zork\xd2\x01\0", "latin1").toString("base64url");

it.each([
  "https://example.com/zork/amp/",
  "https://example.com/amp/zork",
  "https://example.com/zork.amp",
  "https://example.com/zork?amp=1",
  "https://example.com/zork?outputType=amp",
  "https://example.com/zork;jsessionid=A1?PHPSESSID=b2",
  "https://amp.example.com/zork",
  "https://m.example.com/zork?m=1",
  "https://www.google.com/url?rct=j&url=https://example.com/zork&cd=AAA",
  "https://www.google.co.uk/url?q=https%3A%2F%2Fm.example.com%2Fzork%3Futm_source%3Dx",
  "http://www.bing.com/news/apiclick.aspx?tid=1&url=https%3a%2f%2fexample.com%2fzork",
  "https://l.facebook.com/l.php?u=https%3A%2F%2Fwww.google.com%2Furl%3Furl%3Dhttps%3A%2F%2Fexample.com%2Fzork",
  "https://example-com.cdn.ampproject.org/c/s/example.com/zork/amp",
  "https://www.google.com/amp/s/example.com/zork",
  `https://news.google.com/rss/articles/${googleNews}?oc=5`,
])("finds the article behind %s", (link) => expect(canonicalLink(unwrap(link))).toBe("example.com/zork"));

it.each([
  "https://example.org/viewer?url=https://example.com/zork",
  "https://example.org/login?next=https://example.com/zork",
  "https://www.google.com/url?url=javascript:alert(1)&x=https://example.com/",
  "https://news.google.com/rss/articles/CBMiAU_opaque",
])("takes %s for a page of its own", (link) => expect(unwrap(link)).toBe(link));

it.each([
  "youtu.be/dQw4w9WgXcQ?si=x",
  "m.youtube.com/watch?list=PL1&v=dQw4w9WgXcQ&t=9",
  "www.youtube.com/shorts/dQw4w9WgXcQ",
])("knows the video at %s", (link) => expect(canonicalLink(`https://${link}`)).toBe("youtube.com/watch?v=dQw4w9WgXcQ"));

it("drops a site's own tracking parameters on that site alone", () => {
  expect(canonicalLink("https://www.linkedin.com/jobs/1?trk=a")).toBe("linkedin.com/jobs/1");
  expect(canonicalLink("https://notlinkedin.com/jobs/1?trk=a")).toBe("notlinkedin.com/jobs/1?trk=a");
});

it.each([
  ["example.com", "section"],
  ["example.com/service-status", "section"],
  ["example.com/incidents.cfm", "section"],
  ["example.com/weir", "page"],
  ["example.com/flood-news", "page"],
  ["example.com/incidents/1042", "article"],
  ["example.com/news/dam-opens-today", "article"],
  ["example.com?p=7", "article"],
])("takes %s for a link to a %s", (link, reach) => expect(reachOf(link)).toBe(reach));

it("leaves a search's parameters out only where the path names an article", () => {
  expect(["a.example/38123456?ff=1&v=2", "a.example/view?id=1"].map(pageOf)).toEqual([
    "a.example/38123456",
    "a.example/view?id=1",
  ]);
});

it.each([null, "", "not a link", "mailto:jo@example.com"])("has none for %s", (link) => {
  expect(canonicalLink(link)).toBeNull();
});
