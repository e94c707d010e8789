import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { FACETS } from "../../../../services/domain/query/keys.ts";
import { FORMAT } from "../../../../services/domain/search/format.ts";
import { Merge } from "../../../../services/domain/search/merge.ts";
import { NO_MORE_KEYS, PostingsReader, PostingsWriter } from "../../../../services/domain/search/postings.ts";
import { buildSegment } from "../../../../services/domain/search/segment.ts";
import { dueForMerge, FULL_WEIGHT } from "../../../../services/domain/search/tiers.ts";
import { entryWith, randomEntry } from "../../../support/texts.ts";

const blocksOf = ({ bytes, ends, lastKeys }) =>
  ends.map((end, at) => ({
    previousKey: lastKeys[at - 1] ?? -1,
    lastKey: lastKeys[at],
    bytes: bytes.subarray(ends[at - 1] ?? 0, end),
  }));

/** Each key with its ordinals. */
function listsIn(blocks, items) {
  const [reader, into, lists] = [new PostingsReader(blocks, items), new Int32Array(items), []];
  while (reader.key < NO_MORE_KEYS) lists.push([reader.key, [...into.subarray(0, reader.take(into, 0))]]);
  return lists;
}

it("reads back any range of keys from the blocks that hold it", () => {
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
      const wanted = written.slice(pick % (written.length || 1)).slice(0, span + 1);
      const [from, to] = [wanted[0]?.[0] ?? 0, wanted.at(-1)?.[0] ?? 0];
      const blocks = blocksOf(writer.finish()).filter((block) => block.lastKey >= from && block.previousKey < to);
      expect(listsIn(blocks, items).filter(([key]) => key >= from && key <= to)).toEqual(wanted);
    }),
    { seed: 1, numRuns: 60 },
  );
});

it("merges to the very bytes of a segment that never held the dropped items", () => {
  const entries = fc
    .sample(randomEntry, { seed: 2, numRuns: 120 })
    .map((entry, id) => ({ ...entry, indexed: { id, sourceId: id % 3, kind: "post" as const, published: id } }));
  const parts = [entries.slice(0, 1), entries.slice(1, 20), entries.slice(20)].map(buildSegment);
  for (const isKept of [() => true, ({ sourceId }) => sourceId !== 1]) {
    const merge = new Merge(parts.map(({ items }) => items.map((item) => (isKept(item) ? item : null))));
    const postings = merge.postings(
      0,
      NO_MORE_KEYS - 1,
      parts.map(({ postings }) => blocksOf(postings)),
    );
    expect({ items: merge.items, postings }).toEqual(buildSegment(entries.filter(({ indexed }) => isKept(indexed))));
  }
});

const weighing = (weight, deadItems = 0) => ({ weight, items: weight, deadItems });

it.each([1, 7, 100, 1000])("keeps segments few and rewrites an item three times at most, in batches of %i", (batch) => {
  const items = 3 * FULL_WEIGHT;
  let segments = [];
  let [rewritten, most] = [0, 0];
  for (let stored = 0; stored < items; stored += batch) {
    segments.push(weighing(batch));
    const due = dueForMerge(segments);
    const weight = due.reduce((sum, segment) => sum + segment.weight, 0);
    if (weight > 0) segments = [...segments.filter((segment) => !due.includes(segment)), weighing(weight)];
    rewritten += weight;
    most = Math.max(most, segments.length);
  }
  expect(rewritten).toBeLessThanOrEqual(3 * items);
  expect(most).toBeLessThan(120);
});

it("rewrites a full segment once half of it is dead", () => {
  const [fresh, worn] = [weighing(2 * FULL_WEIGHT, FULL_WEIGHT - 1), weighing(2 * FULL_WEIGHT, FULL_WEIGHT)];
  expect([dueForMerge([fresh]), dueForMerge([fresh, worn])]).toEqual([[], [worn]]);
});

it("changes an item's keys only with the format, and files its words as format 1 did", () => {
  const entry = entryWith({
    title: "Wi-Fi vulnerabilities in C++",
    summary: "Der Überschwemmungen 洪水 CVE-2027-1234",
    author: "Jo Doe",
    url: "https://news.example/shorts/1",
    categories: ["Tech"],
    language: "en",
  });
  const { postings } = buildSegment([{ ...entry, indexed: { id: 1, sourceId: 1, kind: "article", published: 0 } }]);
  const keys = listsIn(blocksOf(postings), 1).map(([key]) => key);
  const digest = (some) => hash("sha256", some.join()).slice(0, 16);
  expect([FORMAT, digest(keys)]).toEqual([2, "774b44544adb27bb"]);
  expect(digest(keys.filter((key) => key < FACETS))).toBe("490f9ce547a3b245");
});
