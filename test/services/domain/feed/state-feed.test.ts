import fc from "fast-check";
import { expect, test } from "vitest";
import { looksLikeFeed, readFeed } from "../../../../services/domain/feed/index.ts";
import { minify, replaceMember } from "../../../../services/domain/feed/state-feed/json-text.ts";
import { play, snapshotOf } from "../../../support/snapshots.ts";

const ADDRESS = "https://example.com/v1/fixtures/0042/feeds/pulse";

function read(body, known: any = null, { url = ADDRESS, mapping = undefined as any } = {}) {
  return readFeed({ bytes: Buffer.from(body), url, contentType: null }, { sourceId: 7, mapping }, known?.fingerprints);
}
const ids = ({ entries }) => entries.map(({ item }) => item.external_id);

const asset = (href, mediaType = "image/png") => ({ id: href, kind: "card", href, mediaType, altText: "A chart" });
const rich = play("p1", {
  publishedAt: "2026-04-01T21:00:05.250+02:00",
  content: {
    headline: "Three <b> from  deep",
    body: "The lead is 5 & growing.",
    actionNumber: 12,
    statistics: [{ label: "Season high", value: 31, displayValue: "31 PTS", scope: "game", unit: "points" }],
  },
  entities: [{ id: "e1", kind: "player", displayName: "Jo Doe" }],
  assets: [asset("../assets/a.png"), asset("/v1/b.mp4", "video/mp4"), asset("https://cdn.example.com/c.png")],
});

test("an item is mapped to the frozen shape, and kept whole with its assets resolved", () => {
  const { feed, entries } = read(snapshotOf([rich]));
  const hrefs = [
    "https://example.com/v1/fixtures/0042/assets/a.png",
    "https://example.com/v1/b.mp4",
    "https://cdn.example.com/c.png",
  ];
  expect(feed).toMatchObject({ format: "snapshot", complete: true, title: "pulse 0042" });
  expect(entries[0]!.item).toEqual({
    source_id: 7,
    external_id: "p1",
    title: "Three <b> from deep",
    url: null,
    author: null,
    summary: "The lead is 5 & growing.",
    thumbnail_url: hrefs[0],
    published_at: "2026-04-01T19:00:05Z",
    kind: "post",
  });
  const { structured, text, categories } = entries[0]!.details!;
  expect(JSON.parse(structured!)).toEqual({
    ...rich,
    assets: rich.assets.map((one, index) => ({ ...one, href: hrefs[index] })),
  });
  expect(text).toBe("Three <b> from deep The lead is 5 & growing. Season high 31 PTS Jo Doe");
  expect(categories).toEqual(["Jo Doe"]);
});

test("numbers keep the digits that they came with, and layout makes no difference", () => {
  const body = snapshotOf([rich]);
  const structured = (text) =>
    read(text.replace(/"value": ?31/, '"value":12345678901234567890.10')).entries[0]!.details!.structured;
  expect(structured(body)).toContain("12345678901234567890.10");
  expect(structured(`\ufeff${JSON.stringify(JSON.parse(body), null, 2)}\n`)).toBe(structured(body));
});

test("what strict JSON readers refuse is cleaned from the item, and nothing else", () => {
  const body = snapshotOf([play("a", { content: { body: "Silt\0 \ud83c, \\u0000, PAIR" } })]);
  const { structured } = read(body.replace("PAIR", "\\uD83C\\uDF0A")).entries[0]!.details!;
  expect(JSON.parse(structured!).content.body).toBe("Silt \ufffd, \\u0000, 🌊");
});

test("a mapping names other fields, falls back where an item lacks them, and applies to unchanged items", () => {
  const body = snapshotOf([rich, play("p2", { content: { more: "p2.html", fact: "A first." } })]);
  const mapping = { title: "content.statistics.0.label", author: "entities.0.displayName", url: "more" };
  expect(read(body, read(body), { mapping }).entries.map(({ item }) => item)).toMatchObject([
    { title: "Season high", author: "Jo Doe", url: null },
    { title: "Play p2", author: null, url: "https://example.com/v1/fixtures/0042/feeds/p2.html" },
  ]);
});

test("a revision replaces, absence withdraws, an item may come back, and an empty list is a snapshot", () => {
  const first = read(snapshotOf([play("a"), play("b"), play("c")]));
  const second = read(
    snapshotOf([play("a"), play("a", { revision: 2, content: { headline: "New" } }), play("c")]),
    first,
  );
  expect([ids(second), second.entries[0]!.item.title, second.withdrawn]).toEqual([["a"], "New", ["b"]]);
  const third = read(snapshotOf([]), second);
  expect(third.withdrawn).toEqual(["a", "c"]);
  expect(ids(read(snapshotOf([play("b")]), third))).toEqual(["b"]);
});

test.each(
  [
    [snapshotOf(undefined), "has no list of items"],
    [snapshotOf(null), "has no list of items"],
    [snapshotOf({}), "has no list of items"],
    [snapshotOf([null]), "not an object"],
    [snapshotOf([[play("a")]]), "not an object"],
    [snapshotOf([play("a"), play(" ")]), "no id in item 2"],
    [snapshotOf([], { snapshotAt: "soon" }), "no time"],
    [`${snapshotOf([])}<p>Warning</p>`, "not valid JSON"],
    [snapshotOf([play("a", { content: { body: "x".repeat(3_000_000) } })]), "larger than 3 MB"],
    [snapshotOf([play("a", { assets: Array(150_000).fill({ href: "a" }) })]), "larger than 3 MB"],
    [
      Buffer.from(snapshotOf([play("a", { content: { body: "\xff".repeat(2_000_000) } })]), "latin1"),
      "larger than 3 MB",
    ],
    ['{"error":"not found","items":[]}', "not a JSON Feed or a snapshot feed"],
  ].map(([body, reason], index) => ({ body, reason, index })),
)("body $index is refused: $reason", ({ body, reason }) => {
  expect(() => read(body)).toThrow(reason);
});

test("no part of a body is a snapshot", () => {
  const body = snapshotOf([rich, play("b")]);
  expect(looksLikeFeed(Buffer.from(body))).toBe(true);
  for (let length = 0; length < body.length; length++) expect(() => read(body.slice(0, length))).toThrow(/^The /);
});

test("snapshotAt may not go backwards, unless the scope has changed", () => {
  const at = (time, head = {}) => snapshotOf([], { snapshotAt: `2026-04-01T19:00:00.${time}Z`, ...head });
  const known = read(snapshotOf([play("a")], { snapshotAt: "2026-04-01T19:00:00.500Z" }));
  expect(() => read(at("499"), known)).toThrow("goes backwards");
  expect(() => read(at("499"), read(snapshotOf([], { snapshotAt: undefined }), known))).toThrow("goes backwards");
  const accepted = [
    read(at("500"), known),
    read(at("1"), known, { url: `${ADDRESS}?atAction=5` }),
    read(at("1", { fixtureId: "0043" }), known),
  ];
  expect(accepted.map(({ withdrawn }) => withdrawn)).toEqual([["a"], ["a"], ["a"]]);
});

test("editing JSON as text agrees with editing it as a value", () => {
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom("id", '"id":', { id: 1 }, ["id"], "\\"));
  const members = fc.dictionary(fc.string({ maxLength: 3 }), value, { maxKeys: 4 });
  fc.assert(
    fc.property(members, value, members, (before, id, after) => {
      const object = { ...before, id, ...after };
      const edited = replaceMember(minify(JSON.stringify(object, null, 1)), "id", "new");
      expect(edited).toBe(JSON.stringify({ ...object, id: "new" }));
    }),
    { seed: 9, numRuns: 300 },
  );
});
