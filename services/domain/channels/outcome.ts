import { retryAfterSeconds } from "../sources/cache-hints.ts";

/**
 * What came of one attempt.
 * - `sent`: the destination took the message.
 * - `failed`: this message failed, and may pass later.
 * - `unreachable`: the destination is down, so other messages would fail too.
 * - `throttled`: the destination asks us to slow down. It is not held against the message.
 * - `rejected`: this message will never pass.
 * - `gone`: no message will ever pass.
 */
export const RESULTS = ["sent", "failed", "unreachable", "throttled", "rejected", "gone"] as const;
export type Result = (typeof RESULTS)[number];

export interface Outcome {
  result: Result;
  /** The HTTP or SMTP status, if there was an answer. */
  status: number | null;
  /** On a message that was sent, it names the recipients who were refused. */
  error: string | null;
  /** The recipients who have the message by now, if this attempt reached some and not all. */
  reached?: string[];
  /** The destination takes few messages a day, so what waits is better sent as a digest. */
  isRationed?: boolean;
  /** How long the destination asked to be left alone. */
  waitMs?: number;
  /** The destination has moved, and these fields lead to it now. */
  movedTo?: Record<string, string>;
}

export interface HttpAnswer {
  status: number;
  headers: Record<string, string | undefined>;
  text: string;
}

export const isSuccess = (answer: HttpAnswer) => answer.status >= 200 && answer.status < 300;

export function secondsToMs(seconds: unknown): number | undefined {
  const value = typeof seconds === "string" && seconds.trim() ? Number(seconds) : seconds;
  return typeof value === "number" && value >= 0 ? Math.ceil(value * 1000) : undefined;
}

/** The reading of an answer that says nothing particular to its service. Whatever is not a success is tried again. */
export function classifyHttp(answer: HttpAnswer, now: Date, error: string): Outcome {
  const { status } = answer;
  if (isSuccess(answer)) return { result: "sent", status, error: null };
  const waitMs = secondsToMs(retryAfterSeconds(answer.headers, now.getTime()));
  if (status === 429) return { result: "throttled", status, error, waitMs };
  const isDown = status >= 502 && status <= 504;
  const isRedirect = status >= 300 && status < 400;
  return {
    result: isDown ? "unreachable" : "failed",
    status,
    error: isRedirect ? `${error}. Redirects are not followed: give the final address` : error,
    waitMs,
  };
}
