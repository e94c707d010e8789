import { expect, test } from "vitest";
import { follower } from "./follower.ts";

const jsonFollower = (items?, mapping?) => {
  const read = follower({ reader: { type: "json", items }, mapping });
  return (document) => read(typeof document === "string" ? document : JSON.stringify(document));
};
const two = (make) => [1, 2].map(make);

test("a list of exploited vulnerabilities, in the shape of CISA's", () => {
  const vulnerabilities = two((n) => ({
    cveID: `CVE-2026-000${n}`,
    vendorProject: "Weirsoft",
    product: "Sluice",
    vulnerabilityName: `Sluice flaw ${n}`,
    dateAdded: "2026-03-04",
    shortDescription: "A gate opens.",
    requiredAction: "Apply updates.",
    dueDate: "2026-03-25",
    notes: "https://example.com/n",
    cwes: ["CWE-20"],
  }));
  const { items, entries, feed } = jsonFollower()({ title: "Known flaws", count: 2, vulnerabilities });
  expect(feed.title).toBe("Known flaws");
  expect(items[0]).toMatchObject({
    external_id: "CVE-2026-0001",
    title: "Sluice flaw 1",
    summary: "A gate opens.",
    url: null,
    published_at: "2026-03-04T00:00:00Z",
  });
  expect(entries[0]!.details!.text).toMatch(/CVE-2026-0001.*Weirsoft/);
});

test("advisories, in the shape of GitHub's", () => {
  const advisories = two((n) => ({
    ghsa_id: `GHSA-${n}`,
    cve_id: n === 1 ? "CVE-2026-1" : null,
    url: `https://api.example.com/${n}`,
    html_url: `https://example.com/${n}`,
    summary: "A gate opens",
    description: "At length.",
    identifiers: [{ value: `GHSA-${n}`, type: "GHSA" }],
    updated_at: "2026-03-05T00:00:00Z",
    published_at: "2026-03-04T00:00:00Z",
    credits: [{ user: { login: "ann", id: 7 } }],
  }));
  expect(jsonFollower()(advisories).items[0]).toMatchObject({
    external_id: "GHSA-1",
    url: "https://example.com/1",
    title: "A gate opens",
    summary: "At length.",
    published_at: "2026-03-04T00:00:00Z",
  });
});

test("posts, in the shape of WordPress's", () => {
  const posts = two((n) => ({
    id: n,
    date: "2026-03-04T06:00:00",
    date_gmt: "2026-03-04T05:00:00",
    guid: { rendered: `https://example.com/?p=${n}` },
    slug: `p${n}`,
    status: "publish",
    link: `https://example.com/p${n}`,
    title: { rendered: "Ann&#8217;s weir" },
    content: { rendered: "<p>All of it.</p>", protected: false },
    excerpt: { rendered: "<p>Some&hellip;</p>\n" },
    author: 3,
    featured_media: 9,
    _links: { self: [{ href: "https://example.com/wp-json/1" }] },
  }));
  const { items, entries } = jsonFollower()(posts);
  expect(items[0]).toMatchObject({
    external_id: "1",
    title: "Ann’s weir",
    summary: "Some…",
    author: null,
    url: "https://example.com/p1",
    published_at: "2026-03-04T05:00:00Z",
  });
  expect(entries[0]!.details!.text).toBe("All of it.");
});

test.each(["a.b", "$.a.b[*]", undefined])("the path %s finds the list, and a mapping overrules the guess", (path) => {
  const document = '{"tags":["x","y","z"],"a":{"b":[{"id":12345678901234567891,"title":"No","x":{"y":["Yes"]}}]}}';
  expect(jsonFollower(path, { title: "x.y.0" })(document).items).toMatchObject([
    { external_id: "12345678901234567891", title: "Yes" },
  ]);
});

test("the guess is kept when the document would now suggest another", () => {
  const read = jsonFollower();
  const rows = two((n) => ({ slug: `s${n}`, title: `T${n}` }));
  read({ rows });
  const more = [...rows, { slug: "s3", title: "T3" }].map((row, id) => ({ id, ...row }));
  expect(
    read({ rows: more, other: [...more, ...more].map((row) => ({ ...row, url: "/a" })) }).items.map(
      (item) => item.external_id,
    ),
  ).toEqual(["s1", "s2", "s3"]);
  expect(read({ rows: [] }).items).toEqual([]);
});

test.each([
  ['{"error":"busy"}', undefined, /holds no list/],
  ['{"error":"busy"}', "rows", /no list at "rows"/],
  ['[{"id":1},{"id', ".", /not valid JSON/],
  ["<html>", ".", /HTML/],
  ["[".repeat(100) + "]".repeat(100), ".", /nests/],
])("%s is refused with its cause", (document, path, cause) => {
  expect(() => jsonFollower(path)(document)).toThrow(cause);
});
