import fc from "fast-check";
import { expect, test } from "vitest";
import { conformItem, FeedError } from "../../../../../services/domain/feed/index.ts";
import { listingPage, range, sitemap } from "../../../../support/sites.ts";
import { follower } from "./follower.ts";

const RUNS = { seed: 20, numRuns: Number(process.env.FUZZ_RUNS ?? 150) };
const JUNK = [
  "<",
  ">",
  '"',
  "&",
  "\0",
  "\ud800",
  "<!--",
  "<![CDATA[",
  "<?",
  "</url>",
  "<url>",
  "<a href=",
  "<constructor>",
  "</div>",
  "<dt>",
  ' class="1 a:b"',
  "__proto__",
  "]",
  "{",
];

/** A sound document with pieces cut out, repeated and put in. */
const damaged = (sound: string) =>
  fc
    .array(
      fc.tuple(
        fc.nat(sound.length),
        fc.integer({ min: -60, max: 60 }),
        fc.oneof(fc.constantFrom(...JUNK), fc.string()),
      ),
      { maxLength: 8 },
    )
    .map((edits) =>
      edits.reduce((text, [at, skip, junk]) => text.slice(0, at) + junk + text.slice(Math.max(0, at + skip)), sound),
    );

const field = fc.constantFrom("id", "title", "url", "date", "author", "content", "__proto__", "data");
const anyJson = fc.array(fc.dictionary(field, fc.jsonValue({ maxDepth: 2 }))).map((rows) => JSON.stringify({ rows }));

test.each([
  ["page", { type: "page" }, damaged(listingPage(range(0, 6), { date: "2026-03-04" }))],
  ["sitemap", null, damaged(sitemap(range(0, 6).map((n) => [`https://example.com/${n}`, "2026-03-04"])))],
  ["JSON list", { type: "json" }, fc.oneof(anyJson, fc.json())],
])(
  "any %s is refused, or gives sound and distinct items that a second reading does not repeat",
  (_name, reader, documents) => {
    fc.assert(
      fc.property(documents, (text) => {
        const read = follower({ reader });
        let first: ReturnType<typeof read>;
        try {
          first = read(text);
        } catch (error) {
          return void expect(error).toBeInstanceOf(FeedError);
        }
        expect(first.items).toEqual(first.items.map(conformItem));
        expect(new Set(first.items.map((item) => item.external_id)).size).toBe(first.items.length);
        expect(read(text).items).toEqual([]);
      }),
      RUNS,
    );
  },
);
