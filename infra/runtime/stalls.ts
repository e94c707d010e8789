/** The work that a process has in hand, so that it can tell when some of it is getting nowhere. */
export class Stalls {
  // A set keeps the order of insertion, so the first is the oldest.
  readonly #inHand = new Set<{ stage: string; since: number }>();

  /** Gives the function to call when the work is done. */
  begin(stage: string): () => void {
    const work = { stage, since: performance.now() };
    this.#inHand.add(work);
    return () => void this.#inHand.delete(work);
  }

  oldest(): { stage: string; seconds: number } | undefined {
    const [work] = this.#inHand;
    return work && { stage: work.stage, seconds: (performance.now() - work.since) / 1000 };
  }
}
