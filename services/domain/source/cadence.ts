const DAY = 86_400;
const FEWEST_TIMES = 4;
const SHORTEST_ALARMING_SILENCE = 6 * 3600;

/** How many of a source's newest items its cadence is measured on. */
export const CADENCE_SAMPLE = 30;

export interface Cadence {
  /** The mean time between publications. */
  gapSeconds: number;
  /** The longest pause that the source has taken, such as a weekend. */
  longestGapSeconds: number;
  /** In milliseconds since the epoch, like every moment in this folder. */
  newestAt: number;
}

/** Null while there are too few distinct moments to speak of a rhythm. Dates in the future say nothing about one. */
export function measureCadence(itemTimes: readonly number[], now: number): Cadence | null {
  const times = [...new Set(itemTimes)].filter((time) => time <= now).sort((a, b) => b - a);
  const [newestAt] = times;
  if (newestAt === undefined || times.length < FEWEST_TIMES) return null;
  const gaps = times.slice(1).map((time, index) => ((times[index] ?? time) - time) / 1000);
  const gapSeconds = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
  return { gapSeconds, longestGapSeconds: Math.max(...gaps), newestAt };
}

/** The recent rate, which falls while the source is silent. */
export function itemsPerDay(itemTimes: readonly number[], now: number): number | null {
  const times = itemTimes.filter((time) => time <= now);
  if (times.length === 0) return null;
  // A whole sample from a busy source may span only minutes. A few items do not make a rate for less than a day.
  const shortestSpan = times.length >= CADENCE_SAMPLE ? 3600 : DAY;
  return (times.length * DAY) / Math.max((now - Math.min(...times)) / 1000, shortestSpan);
}

/**
 * When silence stops being normal for this source. A source that posts at random exceeds ten mean gaps once in
 * 22,000 posts. One that posts in bursts sets its own bar with its longest pause.
 */
export function staleAt({ gapSeconds, longestGapSeconds, newestAt }: Cadence): number {
  return newestAt + 1000 * Math.max(10 * gapSeconds, 3 * longestGapSeconds, SHORTEST_ALARMING_SILENCE);
}
