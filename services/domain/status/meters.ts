const RATE_WINDOW_MS = 60_000;
const SHORTEST_SPAN_MS = 1000;

/** Turns readings of a position that only grows, such as a sum of offsets, into its rate over the last minute. */
export class RateMeter {
  #samples: { at: number; position: number }[] = [];

  /** Null until there is an earlier reading to compare with. */
  perMinute(position: number, now: number): number | null {
    // The position goes back when a group is reset.
    this.#samples = this.#samples.filter((sample) => sample.position <= position);
    while (now - (this.#samples[1]?.at ?? now) >= RATE_WINDOW_MS) this.#samples.shift();
    const [oldest] = this.#samples;
    if (now - (this.#samples.at(-1)?.at ?? Number.NEGATIVE_INFINITY) >= SHORTEST_SPAN_MS) {
      this.#samples.push({ at: now, position });
    }
    if (!oldest || now - oldest.at < SHORTEST_SPAN_MS) return null;
    return Math.ceil(((position - oldest.position) * RATE_WINDOW_MS) / (now - oldest.at));
  }
}

/** Times a queue that has work waiting and does none. It serves where the work itself bears no time. */
export class StallClock {
  #since: number | undefined;

  seconds({ waiting, per_minute }: { waiting: number; per_minute: number }, now: number): number {
    this.#since = waiting > 0 && per_minute === 0 ? (this.#since ?? now) : undefined;
    return (now - (this.#since ?? now)) / 1000;
  }
}
