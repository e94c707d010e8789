import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldChanges } from "../../../../services/domain/items/field-changes.ts";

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
