import fc from "fast-check";
import { expect, it } from "vitest";
import { quietHours, schedule } from "../../../../services/domain/channels/timing.ts";
import { endOfQuiet, nextBriefing } from "../../../../services/domain/deliveries/clock.ts";

const time_zone = "Europe/Berlin";
const shown = (ms?: number) => ms && new Date(ms).toISOString().slice(0, 16);

// Berlin's clocks go forward on 28 March 2027, and back on 31 October.
it.each([
  [{ at: "08:00" }, "2027-03-27T07:00", "2027-03-28T06:00"],
  [{ at: "08:00" }, "2027-10-30T06:00", "2027-10-31T07:00"],
  [{ at: "02:30" }, "2027-03-27T12:00", "2027-03-28T01:30"],
  [{ at: "02:30" }, "2027-10-30T12:00", "2027-10-31T00:30"],
  [{ at: "02:30" }, "2027-10-31T00:30", "2027-11-01T01:30"],
  [{ at: ["17:30", "8:00"] }, "2027-01-04T07:00", "2027-01-04T16:30"],
  [{ at: "00:30", days: ["Monday"] }, "2027-01-03T23:30", "2027-01-10T23:30"],
])("the briefing of %j after %s UTC is at %s", (given, after, expected) => {
  expect(shown(nextBriefing(schedule.parse({ ...given, time_zone }), Date.parse(`${after}Z`)))).toBe(expected);
});

it("gives one briefing on each day of a year, in zones with odd changes of clock too", () => {
  const zones = fc.constantFrom("America/Santiago", "Australia/Lord_Howe", "America/Nuuk", "Asia/Kathmandu", time_zone);
  fc.assert(
    fc.property(zones, fc.constantFrom("00:00", "02:15", "23:30"), (time_zone, at) => {
      const daily = schedule.parse({ at, time_zone });
      let last = nextBriefing(daily, Date.UTC(2027, 0, 1));
      for (let day = 0; day < 365; day++) {
        const next = nextBriefing(daily, last);
        expect(Math.abs(next - last - 86_400_000)).toBeLessThanOrEqual(3_600_000);
        last = next;
      }
    }),
    { seed: 17, numRuns: 5, examples: [["America/Nuuk", "23:30"]] },
  );
});

it.each([
  ["22:00", "07:00", "2027-03-27T20:59", undefined],
  ["22:00", "07:00", "2027-03-27T21:00", "2027-03-28T05:00"],
  ["22:00", "07:00", "2027-10-31T05:59", "2027-10-31T06:00"],
  ["22:00", "07:00", "2027-10-31T06:00", undefined],
  ["12:00", "14:00", "2027-01-04T11:30", "2027-01-04T13:00"],
])("quiet hours from %s until %s, at %s UTC, end at %s", (from, until, now, expected) => {
  expect(shown(endOfQuiet(quietHours.parse({ from, until, time_zone }), Date.parse(`${now}Z`)))).toBe(expected);
});

it.each([
  { at: "24:00" },
  { at: "8am" },
  { days: [] },
  { days: ["mo"] },
  { time_zone: "BST" },
  { time_zone: "Mars/Base" },
])("refuses a schedule with %j", (given) => expect(schedule.safeParse({ at: "08:00", ...given }).success).toBe(false));
