/** In place of a story's slot, for a use that was removed. */
export const REMOVED = -1;

/**
 * Every use of a term in the window, in the order of arrival: its story's slot, and how far back the term's last use is.
 * It is a ring, and its positions are 32-bit numbers that wrap round.
 */
export class UseLog {
  #cells = new Int32Array(2 * 256);
  #mask = 255;
  #start = 0;
  #end = 0;

  /** The position that the next use will have. */
  get end(): number {
    return this.#end;
  }

  slotAt(position: number): number {
    return this.#cells[2 * (position & this.#mask)] ?? REMOVED;
  }

  /** How far back the same term's last use is; 0 if it has none in the window. */
  stepAt(position: number): number {
    const step = this.#cells[2 * (position & this.#mask) + 1] ?? 0;
    return step <= ((position - this.#start) | 0) ? step : 0;
  }

  push(slot: number, step: number): void {
    if (((this.#end - this.#start) | 0) > this.#mask) this.#grow();
    this.#cells[2 * (this.#end & this.#mask)] = slot;
    this.#cells[2 * (this.#end & this.#mask) + 1] = step;
    this.#end = (this.#end + 1) | 0;
  }

  remove(position: number): void {
    this.#cells[2 * (position & this.#mask)] = REMOVED;
    while (this.#start !== this.#end && this.slotAt(this.#start) === REMOVED) this.#start = (this.#start + 1) | 0;
  }

  /** With the ring twice in a row, each position finds its use under the longer mask too. */
  #grow(): void {
    const old = this.#cells;
    this.#cells = new Int32Array(2 * old.length);
    this.#cells.set(old);
    this.#cells.set(old, old.length);
    this.#mask = 2 * this.#mask + 1;
  }
}
