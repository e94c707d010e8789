/** Each row is a key, which is 0 in an empty row, and then the two values. */
const STORIES = 1;
const LATEST = 2;
const ROW = 3;

/**
 * Two numbers for each term: how many stories have it, and where its latest use is. A row is one read from memory, where
 * a `Map` of objects takes three, and those reads are most of what grouping costs.
 */
export class TermTable {
  #cells = new Int32Array(64 * ROW);
  #mask = 63;
  #size = 0;

  /** The term's row, or an empty one. Good until the next change. */
  rowOf(term: number): number {
    let row = this.#home(term + 1);
    while (this.#key(row) !== 0 && this.#key(row) !== term + 1) row = (row + 1) & this.#mask;
    return row;
  }

  stories(row: number): number {
    return this.#cells[row * ROW + STORIES] ?? 0;
  }

  latest(row: number): number {
    return this.#cells[row * ROW + LATEST] ?? 0;
  }

  /** A term that no story has is forgotten. */
  set(row: number, term: number, stories: number, latest: number): void {
    if (stories === 0) {
      this.#empty(row);
      return;
    }
    if (this.#key(row) === 0) this.#size++;
    this.#cells[row * ROW] = term + 1;
    this.#cells[row * ROW + STORIES] = stories;
    this.#cells[row * ROW + LATEST] = latest;
    if (2 * this.#size > this.#mask) this.#grow();
  }

  #key(row: number): number {
    return this.#cells[row * ROW] ?? 0;
  }

  #home(key: number): number {
    return Math.imul(key, 0x9e3779b1) >>> Math.clz32(this.#mask);
  }

  /** Moves up each later row that the gap would cut off from its home. */
  #empty(row: number): void {
    const mask = this.#mask;
    let gap = row;
    for (let next = (gap + 1) & mask; this.#key(next) !== 0; next = (next + 1) & mask) {
      if (((next - this.#home(this.#key(next))) & mask) < ((next - gap) & mask)) continue;
      this.#cells.copyWithin(gap * ROW, next * ROW, (next + 1) * ROW);
      gap = next;
    }
    this.#cells.fill(0, gap * ROW, (gap + 1) * ROW);
    this.#size--;
  }

  #grow(): void {
    const old = this.#cells;
    this.#cells = new Int32Array(2 * old.length);
    this.#mask = 2 * this.#mask + 1;
    this.#size = 0;
    for (let at = 0; at < old.length; at += ROW) {
      const term = (old[at] ?? 0) - 1;
      if (term >= 0) this.set(this.rowOf(term), term, old[at + STORIES] ?? 0, old[at + LATEST] ?? 0);
    }
  }
}
