import fc from "fast-check";
import { expect, test } from "vitest";
import { TermTable } from "../../../../services/domain/stories/term-table.ts";

test("the table holds what a Map would, as it grows and as terms are forgotten", () => {
  const terms = Array.from({ length: 150 }, (_, index) => index ** 3);
  const changes = fc.array(fc.tuple(fc.constantFrom(...terms), fc.nat(2)), { minLength: 500, maxLength: 500 });
  fc.assert(
    fc.property(changes, (all) => {
      const [table, model] = [new TermTable(), new Map()];
      for (const [position, [term, stories]] of all.entries()) {
        if (stories === 0 && !model.get(term)?.[0]) continue;
        table.set(table.rowOf(term), term, stories, position);
        model.set(term, [stories, stories && position]);
      }
      const rows = terms.map((term) => table.rowOf(term));
      expect(rows.map((row) => [table.stories(row), table.latest(row)])).toEqual(
        terms.map((term) => model.get(term) ?? [0, 0]),
      );
    }),
    { seed: 1, numRuns: 20 },
  );
});
