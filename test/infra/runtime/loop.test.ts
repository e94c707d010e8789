import { expect, onTestFinished, test, vi } from "vitest";
import { startLoop } from "../../../infra/runtime/loop.ts";
import { pause } from "../../../infra/runtime/patience.ts";

const HOUR_MS = 3_600_000;

function start(gapMs, step) {
  const loop = startLoop({}, { idleMs: HOUR_MS, gapMs, step });
  onTestFinished(loop.stop);
  return loop;
}

test("a wake within the gap is held back", async () => {
  const step = vi.fn(async () => false);
  const loop = start(HOUR_MS, step);
  await pause(10);
  loop.wake();
  await pause(50);
  expect(step).toHaveBeenCalledTimes(1);
});

test("a wake that was held back is served when the gap ends", async () => {
  const step = vi.fn(async () => false);
  const loop = start(100, step);
  await pause(10);
  loop.wake();
  await expect.poll(() => step).toHaveBeenCalledTimes(2);
});

test("work that is waiting is not held back", async () => {
  let waiting = 3;
  start(HOUR_MS, async () => --waiting > 0);
  await expect.poll(() => waiting).toBe(0);
});
