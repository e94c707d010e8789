/**
 * Each anchor has a numbered shelf, which holds the numbers of the entries that are filed under it. An item reaches a few
 * dozen shelves out of thousands, so these are flat arrays: following objects would cost a trip to memory at each step.
 */
export class Shelves {
  /** Where each shelf's rows start, and then where the last one's end. */
  readonly #starts: Int32Array;
  /** A row is an entry, and another shelf that the item must reach too. */
  readonly #rows: Int32Array;
  readonly #isReached: Uint8Array;
  readonly #reached: number[] = [];

  constructor(shelves: Row[][]) {
    this.#starts = new Int32Array(shelves.length + 1);
    for (const [shelf, rows] of shelves.entries())
      this.#starts[shelf + 1] = (this.#starts[shelf] ?? 0) + 2 * rows.length;
    this.#rows = Int32Array.from(shelves.flat(2));
    this.#isReached = new Uint8Array(shelves.length);
  }

  reach(shelf: number | undefined): void {
    if (shelf === undefined || this.#isReached[shelf] === 1) return;
    this.#isReached[shelf] = 1;
    this.#reached.push(shelf);
  }

  reachAll(shelves: number[] | undefined): void {
    if (shelves) for (let at = 0; at < shelves.length; at++) this.reach(shelves[at]);
  }

  /** The entries on the shelves that were reached since the last call. One may come several times. */
  collect(): number[] {
    const [starts, rows, isReached] = [this.#starts, this.#rows, this.#isReached];
    const entries: number[] = [];
    for (const shelf of this.#reached) {
      for (let at = starts[shelf] ?? 0, end = starts[shelf + 1] ?? 0; at < end; at += 2) {
        if (isReached[rows[at + 1] ?? 0] === 1) entries.push(rows[at] ?? 0);
      }
    }
    for (const shelf of this.#reached) isReached[shelf] = 0;
    this.#reached.length = 0;
    return entries;
  }
}

export type Row = [entry: number, otherShelf: number];
