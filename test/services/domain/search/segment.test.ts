import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { NO_MORE_KEYS, PostingsReader, PostingsWriter, sliceFor } from "../../../../services/domain/search/postings.ts";
import { buildSegment, mergeSegments } from "../../../../services/domain/search/segment.ts";
import { dueForMerge, FULL_WEIGHT } from "../../../../services/domain/search/tiers.ts";
import { entryWith, randomEntry } from "../../../support/texts.ts";

it("reads back any range of keys from the blocks that the block index names", () => {
  const items = 300;
  const key = fc.integer({ min: 0, max: NO_MORE_KEYS - 1 });
  const ordinals = fc.uniqueArray(fc.nat(items - 1), { minLength: 1, maxLength: 60, size: "max" });
  const lists = fc.uniqueArray(fc.tuple(key, ordinals), { selector: ([key]) => key, maxLength: 200, size: "max" });
  fc.assert(
    fc.property(lists, fc.nat(), fc.nat(5), (unsorted, pick, span) => {
      const written = unsorted
        .map(([key, list]) => [key, list.toSorted((a, b) => a - b)] as const)
        .sort(([a], [b]) => a - b);
      const writer = new PostingsWriter(items, 0);
      for (const [key, list] of written) writer.add(key, Int32Array.from(list), list.length);
      const { postings, blockIndex } = writer.finish();
      const wanted = written.slice(pick % (written.length || 1)).slice(0, span + 1);
      const [from, to] = [wanted[0]?.[0] ?? 0, wanted.at(-1)?.[0] ?? 0];

      const { offset, length, previousKey } = sliceFor(blockIndex, from, to);
      const reader = new PostingsReader(postings.subarray(offset, offset + length), items, previousKey);
      const read = [];
      for (const into = new Int32Array(items); reader.key <= to; )
        read.push([reader.key, [...into.subarray(0, reader.take(into, 0))]]);
      expect(read.filter(([key]) => key >= from)).toEqual(wanted);
    }),
    { seed: 1, numRuns: 60 },
  );
});

it("merges to the very bytes of a segment that never held the dropped items", () => {
  const entries = fc
    .sample(randomEntry, { seed: 2, numRuns: 120 })
    .map((entry, id) => ({ ...entry, indexed: { id, sourceId: id % 3, kind: "post" as const, published: id } }));
  const parts = [entries.slice(0, 1), entries.slice(1, 20), entries.slice(20)].map(buildSegment);
  expect(mergeSegments(parts)).toEqual(buildSegment(entries));
  expect(mergeSegments(parts, ({ sourceId }) => sourceId !== 1)).toEqual(
    buildSegment(entries.filter(({ indexed }) => indexed.sourceId !== 1)),
  );
});

it.each([1, 7, 100, 1000])("keeps segments few and rewrites an item three times at most, in batches of %i", (batch) => {
  const items = 3 * FULL_WEIGHT;
  let segments: { weight: number }[] = [];
  let [rewritten, most] = [0, 0];
  for (let stored = 0; stored < items; stored += batch) {
    segments.push({ weight: batch });
    const due = dueForMerge(segments.filter(({ weight }) => weight < FULL_WEIGHT));
    const weight = due.reduce((sum, segment) => sum + segment.weight, 0);
    if (weight > 0) segments = [...segments.filter((segment) => !due.includes(segment)), { weight }];
    rewritten += weight;
    most = Math.max(most, segments.length);
  }
  expect(rewritten).toBeLessThanOrEqual(3 * items);
  expect(most).toBeLessThan(100);
});

it("files an item under the very keys that 0.1.0 did, so that its segments serve today's queries", () => {
  const entry = entryWith({
    title: "Wi-Fi vulnerabilities in C++",
    summary: "Der Überschwemmungen 洪水 CVE-2027-1234",
    author: "Jo Doe",
    url: "https://news.example/shorts/1",
    categories: ["Tech"],
    language: "en",
  });
  const { postings } = buildSegment([{ ...entry, indexed: { id: 1, sourceId: 1, kind: "article", published: 0 } }]);
  expect(hash("sha256", postings).slice(0, 16)).toBe("50470ed74b664c8e");
});
