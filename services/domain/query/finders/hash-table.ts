const FREE = -1;

/** Numbers by their 32-bit keys. A look-up reads one place in memory, where a Map reads several. */
export class HashTable {
  /** A key and its value, by turns. */
  readonly #cells: Int32Array;
  readonly #shift: number;

  constructor(values: Map<number, number>) {
    this.#shift = Math.clz32(2 * values.size + 1);
    this.#cells = new Int32Array(2 << (32 - this.#shift)).fill(FREE);
    for (const [key, value] of values) this.#cells.set([key, value], this.#placeOf(key));
  }

  #placeOf(key: number): number {
    const cells = this.#cells;
    let at = 2 * (Math.imul(key, 0x9e3779b1) >>> this.#shift);
    while (cells[at + 1] !== FREE && cells[at] !== (key | 0)) at = (at + 2) & (cells.length - 1);
    return at;
  }

  get(key: number): number | undefined {
    const value = this.#cells[this.#placeOf(key) + 1];
    return value === FREE ? undefined : value;
  }
}
