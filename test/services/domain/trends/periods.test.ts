import fc from "fast-check";
import { expect, it } from "vitest";
import { ItemTable } from "../../../../services/domain/search/item-table.ts";
import { periodsOf } from "../../../../services/domain/trends/periods.ts";
import { PLACES, Placer } from "../../../../services/domain/trends/placer.ts";

const NOW = Date.parse("2026-03-31T23:30:00Z");
const shown = (span) =>
  periodsOf({ by: "day", timeZone: "UTC", ...span }, NOW).map(
    ({ date, since, until }) => `${date} ${new Date(since).toISOString().slice(5, 16)} ${(until - since) / 3_600_000}h`,
  );

it("begins days at midnight in the zone, across a change of clocks, and ends with today there", () => {
  expect(shown({ timeZone: "Europe/Berlin", since: "2026-03-29" })).toEqual([
    "2026-03-29 03-28T23:00 23h",
    "2026-03-30 03-29T22:00 24h",
    "2026-03-31 03-30T22:00 24h",
    "2026-04-01 03-31T22:00 24h",
  ]);
  expect(shown({})).toHaveLength(30);
});

it("begins weeks on Monday, and cuts the first and the last to what was asked for", () => {
  expect(shown({ by: "week", since: "2026-03-15T12:00:00Z", until: "2026-03-25" })).toEqual([
    "2026-03-09 03-15T12:00 12h",
    "2026-03-16 03-16T00:00 168h",
    "2026-03-23 03-23T00:00 48h",
  ]);
  expect(shown({ by: "week" })).toHaveLength(26);
});

it("refuses a span that is empty or too long", () => {
  expect(() => shown({ since: "2026-03-02", until: "2026-03-02" })).toThrow("since must be before until");
  expect(() => shown({ since: "2027-01-01" })).toThrow("since must be before now");
  expect(() => shown({ since: "0001-01-01" })).toThrow("Count by week");
});

it("puts each moment in the period of its local date", () => {
  const zones = fc.constantFrom("Pacific/Apia", "America/Sao_Paulo", "Asia/Kathmandu", "Australia/Lord_Howe");
  const property = fc.property(zones, fc.integer({ min: 1_315e6, max: 1_330e6 }), (timeZone, seconds) => {
    const periods = periodsOf({ by: "day", timeZone, since: "2011-10-01", until: "2012-01-10" }, NOW);
    const date = new Date(seconds * 1000).toLocaleDateString("sv", { timeZone });
    const table = ItemTable.of([{ id: 1, sourceId: 1, kind: "article", published: seconds * 1000 }]);
    const index = new Placer({ periods, kinds: null, hasSource: () => true }).place(table, 0);
    if (date < "2011-10-01" || date >= "2012-01-10") expect(index).toBe(PLACES.OUTSIDE);
    else expect(periods[index].date).toBe(date);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
