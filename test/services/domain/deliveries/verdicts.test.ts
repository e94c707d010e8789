import fc from "fast-check";
import { expect, it } from "vitest";
import { readSettings } from "../../../../infra/runtime/settings/index.ts";
import { judgeChannel, settleAttempt } from "../../../../services/domain/deliveries/verdicts.ts";
import { createSharedPace } from "../../../../services/notifier/shared-pace.ts";

const HOUR_MS = 3_600_000;
const healthy = { failures: 0, failing_ms: 0, spent_ms: 0, last_error: null };
const attempt = (outcome, { failures = 0, durationMs = 0 } = {}): any => ({
  envelope: { deliveries: [{ failures }] },
  outcome: { status: null, error: "No", ...outcome },
  durationMs,
});

it("by default backs off for over a day before it gives up", () => {
  const schedule = readSettings({}).FRESHET_RETRY_SECONDS;
  const waits: number[] = [];
  for (let failures = 0; ; failures++) {
    const [settled] = settleAttempt(attempt({ result: "unreachable" }, { failures }), schedule, 0);
    if (settled.status === "failed") break;
    waits.push(settled.retryInMs!);
  }
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect(waits.reduce((total, wait) => total + wait)).toBeGreaterThan(24 * HOUR_MS);
});

it("honours a wait that is asked for, up to a day", () => {
  const failed = (waitMs) => attempt({ result: "failed", waitMs });
  expect(settleAttempt(failed(HOUR_MS), [2], 0)[0].retryInMs).toBe(HOUR_MS);
  expect(judgeChannel(healthy, [failed(HOUR_MS)], undefined).pauseMs).toBe(HOUR_MS);
  expect(judgeChannel(healthy, [failed(Number.POSITIVE_INFINITY)], undefined).pauseMs).toBe(24 * HOUR_MS);
});

it("does not pause a channel over one message that fails", () => {
  for (const result of ["failed", "rejected"])
    expect(judgeChannel(healthy, [attempt({ result })], undefined).pauseMs).toBe(0);
});

it("shows a channel as failing while all that it is sent is refused", () => {
  const refused = attempt({ result: "rejected", error: "Relay denied" });
  expect(judgeChannel(healthy, [refused], undefined)).toMatchObject({ error: "Relay denied", disable: false });
  expect(judgeChannel(healthy, [attempt({ result: "sent", error: null }), refused], undefined).error).toBeNull();
});

it("disables a channel only after it has failed both long and often", () => {
  const disables = (failures, hours) =>
    judgeChannel({ ...healthy, failures, failing_ms: hours * HOUR_MS }, [attempt({ result: "unreachable" })], undefined)
      .disable;
  expect([disables(5000, 71), disables(20, 500), disables(5000, 72)]).toEqual([false, false, true]);
});

it("never outruns a token bucket, wherever in a request the destination counts it", () => {
  const request = fc.record({ idle: fc.nat(3000), before: fc.nat(500), after: fc.nat(500) });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5 }), fc.array(request, { minLength: 20 }), (burst, requests) => {
      const intervalMs = 2000;
      let [now, restedAt, bucketFullAt] = [0, 0, 0];
      for (const { idle, before, after } of requests) {
        now += idle % 2 ? idle : 0;
        const channel = { ...healthy, spent_ms: Math.max(restedAt - now, 0) };
        bucketFullAt = Math.max(bucketFullAt, now + before) + intervalMs;
        expect(bucketFullAt - (now + before)).toBeLessThanOrEqual(burst * intervalMs);
        const verdict = judgeChannel(channel, [attempt({ result: "sent" }, { durationMs: before + after })], {
          intervalMs,
          burst,
        });
        restedAt = now + before + after + verdict.spentMs;
        now += before + after + verdict.pauseMs;
      }
    }),
    { seed: 6 },
  );
});

it("spaces out the channels that share a limit, and only those", () => {
  const { reserve } = createSharedPace();
  const slots = ["a", "a", "b", "a", "a"].map((key) => reserve({ key, intervalMs: 40, burst: 1 }, 1000, 1100));
  expect(slots).toEqual([1000, 1040, 1000, 1080, 1120]);
});

it("shares a burst, and lets channels back one at a time after a wait", () => {
  const { reserve, hold } = createSharedPace();
  const limit = { key: "a", intervalMs: 5000, burst: 2 };
  const slots = (count) => Array.from({ length: count }, () => reserve(limit, 1000, 60_000));
  expect(slots(3)).toEqual([1000, 1000, 6000]);
  hold(limit, 30_000);
  expect(slots(2)).toEqual([30_000, 35_000]);
});
