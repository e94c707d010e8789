import fc from "fast-check";
import { expect, it } from "vitest";
import { HashTable } from "../../../../services/domain/query/finders/hash-table.ts";

it("answers as the Map that it was made from", () => {
  fc.assert(
    fc.property(fc.array(fc.integer(), { size: "large" }), fc.array(fc.integer()), (keys, others) => {
      const values = new Map(keys.map((key, place) => [key, place]));
      const [table, asked] = [new HashTable(values), [...keys, ...others, 0, -1]];
      expect(asked.map((key) => table.get(key))).toEqual(asked.map((key) => values.get(key)));
    }),
    { seed: 19 },
  );
});
