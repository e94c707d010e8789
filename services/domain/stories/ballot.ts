/** Over twice the votes that one search casts. A cell for every story would not stay in the processor's cache. */
const CELLS = 512;

/** Keeps the indexes in the order of their scores, highest first, and equal ones in the order given. */
export function insertBy(scores: Float64Array, indexes: number[], index: number): void {
  let at = indexes.length;
  for (; at > 0 && (scores[indexes[at - 1] ?? 0] ?? 0) < (scores[index] ?? 0); at--) indexes[at] = indexes[at - 1] ?? 0;
  indexes[at] = index;
}

/** Counts the votes of an item's terms for the stories that have them. */
export class Ballot {
  readonly #slots = new Int32Array(CELLS);
  readonly #votes = new Float64Array(CELLS);
  /** A bit for each term that voted; 0 in an empty cell. */
  readonly #voters = new Int32Array(CELLS);
  #used: number[] = [];

  vote(slot: number, voter: number, weight: number): void {
    const voters = this.#voters;
    let cell = slot & (CELLS - 1);
    while (voters[cell] !== 0 && this.#slots[cell] !== slot) cell = (cell + 1) & (CELLS - 1);
    const earlier = voters[cell] ?? 0;
    if (earlier === 0) this.#used.push(cell);
    this.#slots[cell] = slot;
    // A story that uses the term again is a little the likelier for it.
    this.#votes[cell] = (earlier === 0 ? 0 : (this.#votes[cell] ?? 0)) + (earlier & (1 << voter) ? weight / 4 : weight);
    voters[cell] = earlier | (1 << voter);
  }

  /** Empties the ballot. Ties go to the story that was met first, never to its slot, which differs after a restore. */
  close(leastVotes: number): number[] {
    const ranked: number[] = [];
    for (const cell of this.#used) {
      if ((this.#votes[cell] ?? 0) >= leastVotes) insertBy(this.#votes, ranked, cell);
      this.#voters[cell] = 0;
    }
    this.#used = [];
    return ranked.map((cell) => this.#slots[cell] ?? 0);
  }
}
