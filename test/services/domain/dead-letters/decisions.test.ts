import { expect, test } from "vitest";
import { causeOf } from "../../../../services/domain/dead-letters/cause.ts";
import { isStageBroken } from "../../../../services/domain/dead-letters/faults.ts";

test.each([
  ["a few faults", [9, 9, 9], [100, 10], false],
  ["faults all round", [10, 3, 2], [100, 10], true],
  ["one odd feed among many", [5000, 1, 1], [100, 1], false],
  ["one tenant's feeds, beside another tenant", [5000, 50, 1], [100, 2], false],
  ["the only tenant's feeds", [10, 3, 1], [100, 1], true],
  ["the only feed", [10, 1, 1], [1, 1], true],
  ["a sink that has never stored anything", [10, 1, 1], [0, 0], true],
])("%s", (_name, [records, sources, tenants], [active_sources, active_tenants], broken) => {
  expect(isStageBroken({ records, sources, tenants, active_sources, active_tenants }, 10)).toBe(broken);
});

test("errors that differ only in their particulars have one cause", () => {
  const causes = [
    'The JSON cannot be read: Unexpected token "x"',
    "The JSON cannot be read: Unterminated string at position 7",
    "The snapshot has no id in item 3.",
    "The snapshot has no id in item 41.",
    "The document is XML whose root is <Error>, not a feed.",
    "The document is XML whose root is <fault>, not a feed.",
    "The document is an HTML page, not a feed.",
  ].map(causeOf);
  expect(causes.map((cause) => causes.indexOf(cause))).toEqual([0, 0, 2, 2, 4, 4, 6]);
});
