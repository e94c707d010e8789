import type { Pace } from "../channels/driver.ts";
import type { Outcome } from "../channels/outcome.ts";
import type { Delivery, DeliveryState } from "./delivery.ts";
import type { Envelope } from "./envelopes.ts";

export interface Attempt {
  envelope: Envelope;
  outcome: Outcome;
  startedAt: Date;
  durationMs: number;
}

/** What becomes of one delivery. */
export interface Settlement {
  delivery: Delivery;
  attempt?: Attempt;
  status: Exclude<DeliveryState, "pending">;
  failures: number;
  /** Absent from a delivery that is retrying, it keeps its place in the queue. */
  retryInMs?: number;
  error: string | null;
}

/** What becomes of a channel after a turn. */
export interface ChannelVerdict {
  pauseMs: number;
  spentMs: number;
  failures: number;
  error: string | null;
  sent: boolean;
  disable: boolean;
}

const DAY_MS = 86_400_000;
const LONGEST_ASKED_WAIT_MS = DAY_MS;
const LONGEST_PROBE_GAP_MS = 15_000;
/** The count spares a quiet channel that merely failed twice, days apart. */
const HOPELESS = { days: 3, turns: 50 };

export const askedWait = ({ waitMs = 0 }: Outcome) => Math.min(waitMs, LONGEST_ASKED_WAIT_MS);

/** `jitter` is from 0 to 1. It only lengthens a wait, so the schedule's total is a minimum. */
export function settleAttempt(attempt: Attempt, retrySeconds: readonly number[], jitter: number): Settlement[] {
  const { outcome } = attempt;
  return attempt.envelope.deliveries.map((delivery) => {
    const settled = { delivery, attempt, error: outcome.error, failures: delivery.failures };
    if (outcome.result === "sent") return { ...settled, status: "sent" };
    // Neither is the message's fault. The channel waits or is disabled, and its queue follows.
    if (outcome.result === "throttled" || outcome.result === "gone") return { ...settled, status: "retrying" };
    const failures = delivery.failures + 1;
    const seconds = outcome.result === "rejected" ? undefined : retrySeconds[delivery.failures];
    if (seconds === undefined) return { ...settled, failures, status: "failed" };
    const retryInMs = Math.max(seconds * 1000 * (1 + jitter / 5), askedWait(outcome));
    return { ...settled, failures, status: "retrying", retryInMs };
  });
}

/** For a delivery that ends without an attempt. */
export function settleUntried(delivery: Delivery, status: "skipped" | "disabled", error: string): Settlement {
  return { delivery, status, error, failures: delivery.failures };
}

/** Whether the rest of a turn's messages must wait. */
export function endsTurn(outcome: Outcome): boolean {
  return askedWait(outcome) > 0 || ["unreachable", "throttled", "gone"].includes(outcome.result);
}

export interface ChannelState {
  /** How many turns in a row have failed, and for how long. */
  failures: number;
  failing_ms: number;
  /** How much of its allowance for a burst is spent, as the time that it takes to come back. */
  spent_ms: number;
  last_error: string | null;
}

function health(channel: ChannelState, outcomes: Outcome[]): Omit<ChannelVerdict, "pauseMs" | "spentMs"> {
  const sent = outcomes.some(({ result, reached }) => result === "sent" || reached);
  const gone = outcomes.find(({ result }) => result === "gone");
  if (gone) return { sent, failures: channel.failures + 1, error: gone.error, disable: true };
  const partial = outcomes.find(({ result, reached, error }) => error && (result === "sent" || reached));
  if (sent) return { sent, failures: 0, error: partial?.error ?? null, disable: false };
  // A refusal counts too: a mail server that will not relay refuses every message, one at a time.
  const failure = outcomes.at(-1);
  if (!failure) return { sent, failures: channel.failures, error: channel.last_error, disable: false };
  const failures = channel.failures + 1;
  const disable = failures >= HOPELESS.turns && channel.failing_ms >= HOPELESS.days * DAY_MS;
  const error = disable ? `Nothing has got through for ${HOPELESS.days} days. ${failure.error}` : failure.error;
  return { sent, failures, error, disable };
}

export function judgeChannel(channel: ChannelState, attempts: Attempt[], pace: Pace | undefined): ChannelVerdict {
  const outcomes = attempts.map((attempt) => attempt.outcome);
  const state = health(channel, outcomes);
  // Counted from the answer, since that is the latest at which the destination can have counted the message.
  const { intervalMs, burst } = pace ?? { intervalMs: 0, burst: 1 };
  const spentMs = attempts.reduce(
    (spent, { durationMs }) => Math.max(spent - durationMs, 0) + intervalMs,
    channel.spent_ms,
  );
  // A destination that is down is probed now and then, instead of being sent its whole queue.
  const backsOff = outcomes.some(({ result }) => result === "throttled" || (result === "unreachable" && !state.sent));
  const backOffMs = backsOff ? Math.min(500 * 2 ** state.failures, LONGEST_PROBE_GAP_MS) : 0;
  const askedMs = Math.max(0, ...outcomes.map(askedWait));
  return { ...state, spentMs, pauseMs: Math.max(spentMs - (burst - 1) * intervalMs, askedMs || backOffMs) };
}
