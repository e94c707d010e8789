import { afterEach, expect, test, vi } from "vitest";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { ByteBudget } from "../../../services/fetcher/byte-budget.ts";
import { SiteGate } from "../../../services/fetcher/site-gate.ts";

afterEach(() => vi.useRealTimers());

/** Queues requests that end at once, and gives the moments at which they are let in. */
function queue(gate: SiteGate, count: number) {
  const [admissions, start] = [[] as (number | false)[], performance.now()];
  for (let index = 0; index < count; index++) {
    gate.enter("site").then((admitted) => {
      admissions.push(admitted && Math.round(performance.now() - start));
      if (admitted) gate.leave("site");
    });
  }
  return admissions;
}

test("a site gets a second's worth of requests at once and then its rate, which a 429 halves", async () => {
  vi.useFakeTimers();
  const gate = new SiteGate(
    () => ({ concurrency: 4, perSecond: 2 }),
    () => undefined,
  );
  const before = queue(gate, 6);
  await vi.advanceTimersByTimeAsync(1100);
  expect(gate.busySites).toEqual(["site"]);
  gate.pause("site", 5);
  await vi.advanceTimersByTimeAsync(5000);
  expect(before).toEqual([0, 0, 500, 1000, false, false]);
  const after = queue(gate, 3);
  await vi.advanceTimersByTimeAsync(5000);
  expect(after).toEqual([0, 1000, 2000]);
});

test("past the budget one large body goes on, the others wait for it, and small ones never wait", async () => {
  const MB = 2 ** 20;
  const budget = new ByteBudget(3 * MB);
  const [first, second, small] = [budget.open(), budget.open(), budget.open()];
  expect([second.meter(2 * MB), first.meter(2 * MB), first.meter(MB), small.meter(1000)]).toEqual(
    Array(4).fill(undefined),
  );
  const room = second.meter(MB);
  expect(second.isHeld()).toBe(true);
  first.release();
  await room;
  expect(second.meter(MB)).toBeUndefined();
  second.release();
  small.release();
  expect(budget.used).toBe(0);
});

test("rates are read in any unit, and a bad one is named", () => {
  const settings = readSettings({ FRESHET_SITE_RATE: "120/m", FRESHET_SITE_RATES: "Example.com=5, b.test=1800/h" });
  expect([settings.FRESHET_SITE_RATE, ...settings.FRESHET_SITE_RATES]).toEqual([
    2,
    ["example.com", 5],
    ["b.test", 0.5],
  ]);
  expect(() => readSettings({ FRESHET_SITE_RATES: "example.com" })).toThrow(/FRESHET_SITE_RATES: expected/);
});
