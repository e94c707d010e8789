import { unpublishedChanges } from "../../../db/items/counters.ts";
import type { OffsetRange } from "../../../infra/kafka/bus.ts";
import { pause } from "../../../infra/runtime/patience.ts";
import type { Context } from "../../runtime/context.ts";
import { hasPassed } from "../../runtime/stored-records.ts";

const FIRST_WAIT_MS = 10;
const LONGEST_WAIT_MS = 1000;

async function waitUntil(signal: AbortSignal, check: () => Promise<boolean>): Promise<void> {
  for (let waitMs = FIRST_WAIT_MS; !(await check()); waitMs = Math.min(waitMs * 1.3, LONGEST_WAIT_MS)) {
    await pause(waitMs, signal);
    signal.throwIfAborted();
  }
}

/** Resolves once the sink has stored these ranges of the items topic. */
export function sinkPasses({ bus }: Context, ranges: OffsetRange[], signal: AbortSignal): Promise<void> {
  return waitUntil(signal, () => hasPassed(bus, "sink", ranges));
}

/** Resolves once a live change would wait behind no more than this many others on its way to the matcher. */
export function relayIsWithin({ db }: Context, changes: number, signal: AbortSignal): Promise<void> {
  return waitUntil(signal, async () => (await unpublishedChanges(db)) <= changes);
}
