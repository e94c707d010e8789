const CELL_BITS = 14;
const scramble = (value: number) => Math.imul(value, 0x9e3779b1);
const bitsOf = (scrambled: number) => (1 << (scrambled >>> 13)) | (1 << (scrambled >>> 8));

/** Two bits for each value, small enough to stay in the processor's cache, spare nearly every other value a look-up. */
export class BitFilter {
  readonly #cells = new Int32Array(1 << CELL_BITS);

  add(value: number): void {
    const scrambled = scramble(value);
    const cell = scrambled >>> (32 - CELL_BITS);
    this.#cells[cell] = (this.#cells[cell] ?? 0) | bitsOf(scrambled);
  }

  mayHave(value: number): boolean {
    const scrambled = scramble(value);
    return (~(this.#cells[scrambled >>> (32 - CELL_BITS)] ?? 0) & bitsOf(scrambled)) === 0;
  }
}
