/** How many candidates are read for an answer. Times are in milliseconds since it was asked for. */
export interface Effort {
  /** The queries share these. One with no more candidates than its part has them all read, up to `longestMs`. */
  sample: number;
  /** One with more has its part read until then, and beyond its part only if that would be complete by then. */
  usualMs: number;
  longestMs: number;
  /** More candidates than the time lets anyone read. The queries keep no more than these between them. */
  mostKept: number;
}

export const QUICK: Effort = { sample: 1000, usualMs: 220, longestMs: 2000, mostKept: 65_536 };
export const THOROUGH: Effort = {
  sample: Number.POSITIVE_INFINITY,
  usualMs: 0,
  longestMs: 25_000,
  mostKept: 1_048_576,
};

export interface Progress {
  candidates: number;
  /** In whole items that the database sent, or the worth of as many. */
  read: number;
  elapsedMs: number;
  /** How long the unread would take, at the pace so far. */
  neededMs: number;
}

export function goesOn({ sample, usualMs, longestMs }: Effort, queries: number, progress: Progress): boolean {
  const { candidates, read, elapsedMs, neededMs } = progress;
  if (candidates <= sample / queries) return elapsedMs < longestMs;
  return elapsedMs + (read < sample / queries ? 0 : neededMs) < usualMs;
}
