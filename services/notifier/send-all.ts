import type { LeasedChannel } from "../../db/channels/leases.ts";
import { pause } from "../../infra/runtime/patience.ts";
import { type ChannelConfig, driverFor, send } from "../domain/channels/channel.ts";
import type { Outbound } from "../domain/channels/driver.ts";
import { templateOf } from "../domain/channels/templates/template.ts";
import type { Envelope } from "../domain/deliveries/envelopes.ts";
import { type Attempt, askedWait, endsTurn } from "../domain/deliveries/verdicts.ts";
import type { SharedPace } from "./shared-pace.ts";

export interface SendingTools {
  outbound: Outbound;
  sharedPace: SharedPace;
}

/** No message is started after `closesAt`, on the `performance.now()` clock, so that each ends within the lease. */
export interface TurnWindow {
  closesAt: number;
  stopping: AbortSignal;
}

/** Sends as many of the envelopes as the window allows. `waitMs` is how long a shared limit holds back the rest. */
export async function sendAll(
  { outbound, sharedPace }: SendingTools,
  channel: LeasedChannel,
  config: ChannelConfig,
  envelopes: Envelope[],
  window: TurnWindow,
): Promise<{ attempts: Attempt[]; waitMs: number }> {
  const driver = driverFor(config.type);
  const limit = driver.sharedPace?.(config, outbound.addresses);
  const shared = limit?.isPerSender && channel.max_per_minute ? { ...limit, intervalMs: 0 } : limit;
  const template = templateOf(channel.type, channel.template);
  const attempts: Attempt[] = [];
  const waiting = envelopes.values();
  let waitMs = 0;
  let ended = false;

  async function sendInTurn(): Promise<void> {
    for (const envelope of waiting) {
      if (shared) {
        const slot = sharedPace.reserve(shared, performance.now(), window.closesAt);
        if (slot > window.closesAt) waitMs = slot - performance.now();
        else await pause(slot - performance.now(), window.stopping);
      }
      const start = performance.now();
      if (ended || waitMs > 0 || window.stopping.aborted || start > window.closesAt) return;
      const startedAt = new Date();
      const message = { ...envelope.message, ...template?.word(envelope.message) };
      const outcome = await send(config, message, outbound, startedAt);
      attempts.push({ envelope, outcome, startedAt, durationMs: Math.round(performance.now() - start) });
      if (limit?.isPerSender && outcome.result === "throttled") sharedPace.hold(limit, start + askedWait(outcome));
      ended ||= endsTurn(outcome);
    }
  }

  await Promise.all(Array.from({ length: Math.min(driver.concurrency, envelopes.length) }, sendInTurn));
  return { attempts, waitMs };
}
