import type { LeasedChannel } from "../../db/channels/leases.ts";
import type { Queryable } from "../../db/database.ts";
import { pinDigest, readQueue } from "../../db/deliveries/queue.ts";
import { postpone } from "../../db/deliveries/waits.ts";
import { type SecretBox, SecretError } from "../../infra/runtime/secrets.ts";
import { type ChannelConfig, driverFor } from "../domain/channels/channel.ts";
import type { Pace } from "../domain/channels/driver.ts";
import { isPeriodic } from "../domain/channels/timing.ts";
import type { Delivery } from "../domain/deliveries/delivery.ts";
import { DIGEST_ENTRIES, fillEnvelopes, joinsDigest } from "../domain/deliveries/envelopes.ts";
import { type Attempt, judgeChannel, settleAttempt, settleUntried } from "../domain/deliveries/verdicts.ts";
import { triage } from "../domain/deliveries/waits.ts";
import { openConfig, sealConfig } from "../runtime/channels/outbound.ts";
import type { Turn } from "./record-turn.ts";
import { type SendingTools, sendAll, type TurnWindow } from "./send-all.ts";

export interface TurnTools extends SendingTools {
  db: Queryable;
  secrets: SecretBox;
  retrySeconds: readonly number[];
}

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

async function readDue(db: Queryable, channel: LeasedChannel, limit: number) {
  const read = async (limit: number) =>
    triage(await readQueue(db, channel.id, { limit, dueOnly: true }), channel, channel.leased_at.getTime());
  const head = await read(limit);
  const isPlain = head.postponed.length === 0 && !head.ready.some((delivery) => joinsDigest(delivery, channel));
  return isPlain ? head : read(DIGEST_ENTRIES);
}

async function prepareEnvelopes(db: Queryable, channel: LeasedChannel, limit: number) {
  const { ready, postponed, withdrawn } = await readDue(db, channel, limit);
  await postpone(db, channel, postponed);
  const envelopes = fillEnvelopes(ready, channel, limit);
  const [first] = envelopes;
  if (first?.message.type === "digest") await pinDigest(db, first.message.id, first.deliveries, ready);
  return { envelopes, withdrawn };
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
  const { envelopes, withdrawn } = await prepareEnvelopes(tools.db, channel, messagesPerTurn(channel, pace));
  const { attempts, waitMs } = await sendAll(tools, channel, config, envelopes, window);
  const verdict = judgeChannel(channel, attempts, pace);
  return {
    settlements: [
      ...withdrawn.map(skip),
      ...attempts.flatMap((attempt) => settleAttempt(attempt, tools.retrySeconds, Math.random())),
    ],
    verdict: { ...verdict, pauseMs: Math.max(verdict.pauseMs, waitMs) },
    gathers: !isPeriodic(channel) && attempts.some(({ outcome }) => outcome.isRationed),
    move: moveOf(tools.secrets, channel, config, attempts),
  };
}
