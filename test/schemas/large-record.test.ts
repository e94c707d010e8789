import fc from "fast-check";
import { expect, test } from "vitest";
import { createCodec } from "../../schemas/codec.ts";
import { cutUp, joinUp, standInFor } from "../../schemas/large-record.ts";

const codec = createCodec();
const bytes = fc.uint8Array().map(Buffer.from);

test("parts join up to the record, and any others to nothing", () => {
  const record = fc.record({ value: bytes, headers: fc.dictionary(fc.constantFrom("a", "b", "7"), bytes) });
  const property = fc.property(record, fc.integer({ min: 1, max: 30 }), (given, size) => {
    const { parts, layout } = cutUp({ key: "1:a", ...given }, size);
    expect(parts.every(({ length }) => length <= size)).toBe(true);
    expect(joinUp(layout, parts)).toEqual(given);
    expect(joinUp(layout, [...parts, Buffer.alloc(1)])).toBeUndefined();
  });
  fc.assert(property, { seed: 3 });
});

test("a stand-in is a valid value with the start of each text, and never half of a JSON one", async () => {
  const blank: any = { categories: [], enclosures: [] };
  const details = { ...blank, text: "河".repeat(600_000), structured: `"${"x".repeat(500_000)}"`, language: "ja" };
  const { value } = await standInFor(
    codec,
    "details",
    { key: "1:a", value: codec.encode("details", details) },
    250_000,
  );
  expect(value!.length).toBeLessThanOrEqual(250_000);
  expect(await codec.decode("details", value!)).toMatchObject({
    text: expect.stringMatching(/^河{40000,}$/),
    structured: null,
    language: "ja",
  });
});
