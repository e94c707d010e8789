import { expect, it } from "vitest";
import { destinationShape } from "../../../../services/domain/channels/setup.ts";
import { DAYS, schedule } from "../../../../services/domain/channels/timing.ts";

const daysOf = (days) => schedule.safeParse({ at: "08:00", days }).data?.days.join();

it("reads a schedule's days as a list, a range or a word", () => {
  for (const days of ["mon-fri", "Monday – Friday", "weekdays", ["fri", "mon-thu"], "mon, tue wed,thu,fri"]) {
    expect(daysOf(days)).toBe("mon,tue,wed,thu,fri");
  }
  expect(daysOf("fri-mon")).toBe("mon,fri,sat,sun");
  for (const days of [undefined, null, "daily"]) expect(daysOf(days)).toBe(DAYS.join());
  for (const days of [[], "", "mo", "mon-", "mon-wed-fri", [1], "constructor"]) expect(daysOf(days)).toBeUndefined();
});

it("reads an email's recipients as a list or with commas between", () => {
  const read = (to) => (destinationShape("email").safeParse({ type: "email", to }).data as any)?.to;
  for (const to of [["a@example.com", " b@example.com"], "a@example.com,b@example.com"]) {
    expect(read(to)).toBe("a@example.com, b@example.com");
  }
  for (const to of [[], ["a@example.com", "b"], undefined]) expect(read(to)).toBeUndefined();
});
