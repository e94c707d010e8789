import { expect, test } from "vitest";
import { joinSmallBatches } from "../../../infra/kafka/small-batches.ts";

const batch = (partition, record) => ({ partition, records: [{ key: null, value: null, headers: {}, ...record }] });
const grouped = (...batches) => joinSmallBatches(batches).map((group) => group.map(({ partition }) => partition));

test("small batches are handled as one, and a large one alone, whichever part of its records is large", () => {
  const large = Buffer.alloc(200_000);
  expect(
    grouped(
      batch(0, { value: large }),
      batch(1, { value: Buffer.alloc(500) }),
      batch(2, { headers: { content: large } }),
      batch(3, { key: "tombstone" }),
    ),
  ).toEqual([[1, 3], [0], [2]]);
});

test("no batches make no group", () => {
  expect(grouped()).toEqual([]);
});
