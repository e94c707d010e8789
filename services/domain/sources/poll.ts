import type { FeedWindow } from "../feed/window/window.ts";
import { freshnessSeconds, retryAfterSeconds } from "./cache-hints.ts";
import type { Cadence } from "./cadence.ts";
import {
  adaptInterval,
  backoffSeconds,
  boundedRetryAfter,
  clamp,
  type IntervalBounds,
  STARTING_INTERVAL_SECONDS,
  windowInterval,
  withJitter,
} from "./schedule.ts";

type Headers = Record<string, string | undefined>;

/** What one poll leaves for the next. */
export interface PollMemory {
  etag: string | null;
  last_modified: string | null;
  body_hash: string | null;
  link_header: string | null;
  unconditional_in: number;
  adapted_seconds: number | null;
  window_interval: number | null;
  /** By the last answer's cache hints. */
  fresh_seconds: number;
  failures: number;
  /** Those of the failures that were scheduled polls. */
  backoffs: number;
  error: string | null;
  retired: string | null;
  moved_to: string | null;
  moved_count: number;
  response_ms: number | null;
}

/** What a poll depends on besides. */
export interface PollFacts extends PollMemory {
  /** The user's choice, which overrides cadence, cache hints and push. */
  interval_seconds: number | null;
  cadence: Cadence | null;
  window: FeedWindow | null;
  ttl_minutes: number | null;
  /** It comes before its planned time, because something asked for it. */
  is_early: boolean;
  answered_at: number | null;
  reading_error: string | null;
  is_pushed: boolean;
  follow_ups: number;
}

export type PollResult =
  | { outcome: "changed" | "unchanged"; status: number; headers: Headers; bodyHash: string; movedTo: string | null }
  | { outcome: "not_modified"; status: number; headers: Headers; movedTo: string | null }
  | {
      outcome: "failed";
      status: number | null;
      headers: Headers;
      error: string;
      retires: boolean;
      isUnreached?: boolean;
    };

export interface Settlement {
  memory: PollMemory;
  /** Null for a source that is retired. */
  delaySeconds: number | null;
  retryAfterSeconds: number;
}

export interface PollCircumstances {
  bounds: IntervalBounds;
  responseMs: number;
  now: number;
  /** From 0 to 1. */
  random: number;
  /** A failure now is the network's, not the source's. */
  isExcused?: boolean;
}

export const POLLS_BEFORE_MOVING = 3;
/** A polled feed can trail its push, so a push is followed by polls after these delays, the last one first. */
export const FOLLOW_UP_SECONDS = [900, 240, 60];
const SAFETY_POLL_SECONDS = 3 * 3600;
const DAY_SECONDS = 86_400;
const LONGEST_HEADER = 2000;

export function conditionalHeaders(facts: PollFacts): Record<string, string> {
  // An error page or half a body may have come with the real document's validators.
  return facts.unconditional_in <= 0 || facts.reading_error ? {} : validatorHeaders(facts);
}

export function validatorHeaders(
  known: Partial<Pick<PollFacts, "etag" | "last_modified">> = {},
): Record<string, string> {
  const { etag, last_modified } = known;
  return { ...(etag && { "if-none-match": etag }), ...(last_modified && { "if-modified-since": last_modified }) };
}

const storable = (value: string | undefined) => (value && value.length <= LONGEST_HEADER ? value : null);

function validatorsOf(headers: Headers, now: number) {
  // Nothing is ever newer than a date in the future.
  const isAhead = Date.parse(headers["last-modified"] ?? "") > now + DAY_SECONDS * 1000;
  return { etag: storable(headers.etag), last_modified: isAhead ? null : storable(headers["last-modified"]) };
}

function memoryOf(facts: PollFacts): PollMemory {
  const { etag, last_modified, body_hash, link_header, unconditional_in, adapted_seconds } = facts;
  const { failures, error, retired, moved_to, moved_count, response_ms } = facts;
  const { window_interval, fresh_seconds, backoffs } = facts;
  // biome-ignore format: one field on each line would only be longer
  return {
    etag, last_modified, body_hash, link_header, unconditional_in, adapted_seconds,
    failures, error, retired, moved_to, moved_count, response_ms, window_interval, fresh_seconds, backoffs,
  };
}

function settleFailure(
  facts: PollFacts,
  result: PollResult & { outcome: "failed" },
  at: PollCircumstances,
): Settlement {
  const usual = clamp(facts.adapted_seconds ?? STARTING_INTERVAL_SECONDS, at.bounds.minSeconds, at.bounds.maxSeconds);
  // The window fades, so a busy feed that has died or blocks freshet comes to be asked as seldom as any other.
  const interval = facts.interval_seconds ?? Math.min(usual, windowInterval(facts.window, at.bounds, at.now) ?? usual);
  // An edit of the address clears only the failures.
  const backoffs = Math.min(facts.backoffs, facts.failures) + (facts.is_early || at.isExcused ? 0 : 1);
  const wait = backoffSeconds(interval, Math.max(backoffs, 1), facts.answered_at !== null);
  if (at.isExcused) {
    const delaySeconds = withJitter(wait, 0, at.random);
    return { memory: memoryOf(facts), delaySeconds, retryAfterSeconds: 0 };
  }
  const failures = facts.failures + 1;
  const retired = result.retires ? result.error : null;
  const asked = retryAfterSeconds(result.headers, at.now);
  const retryAfter = boundedRetryAfter(asked);
  // A server that says when to come back is taken at its word, once.
  const isInvited = asked !== null && failures === 1;
  const backoff = isInvited ? 1 : wait;
  return {
    memory: { ...memoryOf(facts), failures, backoffs, error: result.error, retired, moved_to: null, moved_count: 0 },
    delaySeconds: retired ? null : withJitter(backoff, retryAfter, at.random),
    retryAfterSeconds: retryAfter,
  };
}

type Pace = Pick<PollFacts, "interval_seconds" | "window_interval" | "fresh_seconds" | "ttl_minutes">;

/** The site's own word on how soon it is worth asking again. */
const hintedSeconds = ({ fresh_seconds, ttl_minutes }: Pace, { maxSeconds }: IntervalBounds) =>
  Math.min(Math.max(fresh_seconds, 60 * (ttl_minutes ?? 0)), maxSeconds);

/** How soon after an answer the next poll must come for no entry to be lost, as far as the user and the site allow. */
export function delayForWindow(pace: Pace, bounds: IntervalBounds, random: number): number | null {
  if (pace.interval_seconds || pace.window_interval === null) return null;
  return withJitter(pace.window_interval, hintedSeconds(pace, bounds), random);
}

function delayAfterAnswer(facts: PollFacts, adapted: number, { bounds, random }: PollCircumstances): number {
  const pushed = Math.min(facts.is_pushed ? SAFETY_POLL_SECONDS : 0, bounds.maxSeconds);
  const delay = facts.interval_seconds
    ? withJitter(facts.interval_seconds, 0, random)
    : withJitter(adapted, Math.max(hintedSeconds(facts, bounds), pushed), random);
  const followUp = FOLLOW_UP_SECONDS[facts.follow_ups - 1] ?? Infinity;
  return Math.min(delay, followUp, delayForWindow(facts, bounds, random) ?? Infinity);
}

/** Everything that follows from a poll's result. */
export function settlePoll(facts: PollFacts, result: PollResult, at: PollCircumstances): Settlement {
  if (result.outcome === "failed") return settleFailure(facts, result, at);
  const { headers, movedTo } = result;
  const cadence = facts.adapted_seconds === null ? null : facts.cadence;
  const adapted = adaptInterval(facts.adapted_seconds ?? STARTING_INTERVAL_SECONDS, cadence, at.bounds, at.now);
  const pace = {
    window_interval: windowInterval(facts.window, at.bounds, at.now),
    fresh_seconds: Math.ceil(Math.min(freshnessSeconds(headers, at.now), at.bounds.maxSeconds)),
  };
  const delaySeconds = delayAfterAnswer({ ...facts, ...pace }, adapted, at);
  const repeatsMove = movedTo === facts.moved_to && !facts.reading_error;
  const memory: PollMemory = {
    ...memoryOf(facts),
    ...pace,
    adapted_seconds: adapted,
    failures: 0,
    backoffs: 0,
    error: null,
    moved_to: movedTo,
    moved_count: movedTo === null ? 0 : repeatsMove ? facts.moved_count + 1 : 1,
    response_ms: 0.8 * (facts.response_ms ?? at.responseMs) + 0.2 * at.responseMs,
  };
  const given = validatorsOf(headers, at.now);
  if (result.outcome === "not_modified") {
    memory.etag = given.etag ?? facts.etag;
    memory.last_modified = given.last_modified ?? facts.last_modified;
    memory.unconditional_in = Math.max(0, facts.unconditional_in - 1);
  } else {
    const hasSameValidators = given.etag === facts.etag && given.last_modified === facts.last_modified;
    const isFrozen = result.outcome === "changed" && facts.body_hash !== null && hasSameValidators;
    // About once a day, and much sooner for a server that has been caught out.
    memory.unconditional_in = isFrozen ? 1 : Math.round(clamp(DAY_SECONDS / delaySeconds, 4, 24));
    memory.link_header = storable(headers.link?.includes("hub") ? headers.link : undefined);
    Object.assign(memory, given, { body_hash: result.bodyHash });
  }
  return { memory, delaySeconds, retryAfterSeconds: 0 };
}
