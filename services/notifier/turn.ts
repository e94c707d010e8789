import type { LeasedChannel } from "../../db/channels/leases.ts";
import type { Queryable } from "../../db/database.ts";
import { pinDigest, readQueue } from "../../db/deliveries/queue.ts";
import { pause } from "../../infra/runtime/patience.ts";
import { type SecretBox, SecretError } from "../../infra/runtime/secrets.ts";
import { type ChannelConfig, driverFor, send } from "../domain/channels/channel.ts";
import type { Outbound, Pace } from "../domain/channels/driver.ts";
import type { Delivery } from "../domain/deliveries/delivery.ts";
import { digestEnvelopes, type Envelope, singleEnvelopes } from "../domain/deliveries/envelopes.ts";
import { type Attempt, endsTurn, judgeChannel, settleAttempt, settleUntried } from "../domain/deliveries/verdicts.ts";
import { openConfig, sealConfig } from "../runtime/channels/outbound.ts";
import type { Turn } from "./record-turn.ts";
import type { SharedPace } from "./shared-pace.ts";

export interface TurnTools {
  db: Queryable;
  secrets: SecretBox;
  outbound: Outbound;
  sharedPace: SharedPace;
  retrySeconds: readonly number[];
}

/** No message is started after `closesAt`, on the `performance.now()` clock, so that each ends within the lease. */
export interface TurnWindow {
  closesAt: number;
  stopping: AbortSignal;
}

/** Enough to fill any digest. */
const READ_AT_ONCE = 128;
const UNREADABLE_PAUSE_MS = 30_000;

function paceOf(channel: LeasedChannel, config: ChannelConfig): Pace | undefined {
  if (channel.max_per_minute) return { intervalMs: 60_000 / channel.max_per_minute, burst: 1 };
  return driverFor(channel.type).pace?.(config);
}

/** A paced or failing channel gets one message a turn. Otherwise the limit bounds what a crash can repeat. */
function messagesPerTurn(channel: LeasedChannel, pace: Pace | undefined): number {
  const { concurrency } = driverFor(channel.type);
  return pace || channel.failures > 0 || concurrency === 1 ? 1 : 8 * concurrency;
}

async function fillEnvelopes(db: Queryable, channel: LeasedChannel, limit: number) {
  const room = channel.digest_minutes ? driverFor(channel.type).digestRoom : undefined;
  const queue = await readQueue(db, channel.id, { limit: room ? READ_AT_ONCE : limit, dueOnly: true });
  const envelopes = room ? digestEnvelopes(queue, room) : singleEnvelopes(queue);
  const [first] = envelopes;
  if (first?.message.type === "digest") await pinDigest(db, first.message.id, first.deliveries);
  return { envelopes, withdrawn: queue.filter((delivery) => delivery.content === null) };
}

async function sendAll(tools: TurnTools, config: ChannelConfig, envelopes: Envelope[], window: TurnWindow) {
  const driver = driverFor(config.type);
  const shared = driver.sharedPace?.(config);
  const attempts: Attempt[] = [];
  const waiting = envelopes.values();
  let ended = false;

  async function sendInTurn(): Promise<void> {
    for (const envelope of waiting) {
      if (shared) {
        const slot = tools.sharedPace(shared, performance.now(), window.closesAt) ?? window.closesAt + 1;
        await pause(slot - performance.now(), window.stopping);
      }
      const start = performance.now();
      if (ended || window.stopping.aborted || start > window.closesAt) return;
      const startedAt = new Date();
      const outcome = await send(config, envelope.message, tools.outbound, startedAt);
      attempts.push({ envelope, outcome, startedAt, durationMs: Math.round(performance.now() - start) });
      ended ||= endsTurn(outcome);
    }
  }

  await Promise.all(Array.from({ length: Math.min(driver.concurrency, envelopes.length) }, sendInTurn));
  return attempts;
}

function moveOf(secrets: SecretBox, channel: LeasedChannel, config: ChannelConfig, attempts: Attempt[]): Turn["move"] {
  const movedTo = attempts[0]?.outcome.movedTo;
  return movedTo && sealConfig(secrets, channel.tenant_id, { ...config, ...movedTo });
}

const skip = (delivery: Delivery) =>
  settleUntried(delivery, "skipped", "The item was withdrawn, or its source removed");

async function emptyDisabled(db: Queryable, channel: LeasedChannel): Promise<Turn> {
  const queue = await readQueue(db, channel.id, { limit: READ_AT_ONCE, dueOnly: false });
  const error = `The channel is disabled. ${channel.last_error}`;
  return {
    settlements: queue.map((delivery) =>
      delivery.content ? settleUntried(delivery, "disabled", error) : skip(delivery),
    ),
    verdict: judgeChannel(channel, [], undefined),
  };
}

/** A missing master key is the operator's to mend. The queue waits for that, at no cost in attempts. */
function waitForKey(channel: LeasedChannel, error: SecretError): Turn {
  const verdict = { ...judgeChannel(channel, [], undefined), error: error.message, pauseMs: UNREADABLE_PAUSE_MS };
  return { settlements: [], verdict };
}

/** Sends what is due on one leased channel, and says what should be recorded. */
export async function takeTurn(tools: TurnTools, channel: LeasedChannel, window: TurnWindow): Promise<Turn> {
  if (channel.status === "disabled") return emptyDisabled(tools.db, channel);
  let config: ChannelConfig;
  try {
    config = openConfig(tools.secrets, channel);
  } catch (error) {
    if (error instanceof SecretError) return waitForKey(channel, error);
    throw error;
  }
  const pace = paceOf(channel, config);
  const { envelopes, withdrawn } = await fillEnvelopes(tools.db, channel, messagesPerTurn(channel, pace));
  const attempts = await sendAll(tools, config, envelopes, window);
  return {
    settlements: [
      ...withdrawn.map(skip),
      ...attempts.flatMap((attempt) => settleAttempt(attempt, tools.retrySeconds, Math.random())),
    ],
    verdict: judgeChannel(channel, attempts, pace),
    move: moveOf(tools.secrets, channel, config, attempts),
  };
}
