import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldChanges } from "../../../../services/domain/items/field-changes.ts";
import { lastCopyMs } from "../../../../services/domain/sources/last-copy.ts";

test("however long two values are, their excerpts are short, well formed, and show that they differ", () => {
  const text = fc.string({ unit: "grapheme", maxLength: 400, size: "max" });
  fc.assert(
    fc.property(text, text, text, (shared, a, b) => {
      const changes = fieldChanges({ text: shared + a }, { text: shared + b });
      expect(changes).toHaveLength(a === b ? 0 : 1);
      for (const { before, after } of changes) {
        expect(before).not.toBe(after);
        for (const part of [before!, after!]) expect([part.length <= 302, part.isWellFormed()]).toEqual([true, true]);
      }
    }),
    { seed: 7 },
  );
});

test("a missing list and an empty one are alike", () => {
  expect(fieldChanges({ categories: [] }, { categories: null })).toEqual([]);
});

test.each([
  [{ "cleanup.policy": "delete", "segment.ms": "1", "retention.ms": "20" }, 21],
  [{ "cleanup.policy": "delete", "segment.ms": "1", "retention.ms": "-1" }, null],
  [
    { "cleanup.policy": "compact", "segment.ms": "1", "max.compaction.lag.ms": "20", "delete.retention.ms": "300" },
    321,
  ],
  [{ "cleanup.policy": "compact", "segment.ms": "1", "max.compaction.lag.ms": "9223372036854775807" }, null],
  [null, null],
])("the last copy under %j goes after %j ms", (configs, ms) => {
  expect(lastCopyMs(configs as any)).toBe(ms);
});
