import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeStatus } from "../../../../services/domain/status/findings.ts";
import { RateMeter } from "../../../../services/domain/status/meters.ts";

const idle = {
  name: "sink",
  copies: 1,
  lag_records: 0,
  lag_seconds: 0,
  per_minute: 0,
  errors_last_hour: 0,
  dead_letters: 0,
};
const judge = ({ stage = {}, ...rest }: any) =>
  judgeStatus({ stages: [{ ...idle, ...stage }], kafkaError: null, outsideLog: [], volume: null, ...rest }).map(
    ({ severity, code }) => `${severity} ${code}`,
  );

test.each([
  [{}, []],
  [{ stage: { lag_seconds: 200, per_minute: 50 } }, []],
  [{ stage: { lag_seconds: 200, per_minute: null } }, []],
  [{ stage: { lag_seconds: 200 } }, ["error stage_stuck"]],
  [{ stage: { lag_seconds: 400, per_minute: 50 } }, ["warning stage_behind"]],
  [{ stage: { copies: 0, lag_seconds: 400, dead_letters: 2 } }, ["error stage_stopped", "warning dead_letters"]],
  [{ stage: { copies: null, lag_seconds: null }, kafkaError: "Away" }, ["error kafka_unavailable"]],
  [{ volume: { total_bytes: 4e12, free_bytes: 2e11 } }, []],
  [{ volume: { total_bytes: 1e11, free_bytes: 5e9 } }, ["warning disk_low"]],
  [{ volume: { total_bytes: 1e11, free_bytes: 5e8 } }, ["error disk_low"]],
])("%j is judged %j", (observed, findings) => {
  expect(judge(observed)).toEqual(findings);
});

test("a steady rate is measured however unevenly it is read", () => {
  const gaps = fc.array(fc.integer({ min: 1, max: 90_000 }), { maxLength: 50 });
  const property = fc.property(fc.nat(50), gaps, (perMs, waits) => {
    const meter = new RateMeter();
    let now = 0;
    expect(meter.perMinute(0, now)).toBeNull();
    for (const wait of waits) {
      now += wait;
      expect(meter.perMinute(now * perMs, now)).toBe(now < 1000 ? null : perMs * 60_000);
    }
  });
  fc.assert(property, { seed: 8 });
});

test("a rate forgets a burst after a minute, and a reset at once", () => {
  const meter = new RateMeter();
  meter.perMinute(10, 0);
  expect(meter.perMinute(1010, 20_000)).toBe(3000);
  expect(meter.perMinute(1010, 85_000)).toBe(0);
  expect(meter.perMinute(0, 90_000)).toBeNull();
});
