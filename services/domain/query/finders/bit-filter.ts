const BITS = 20;
const slotOf = (value: number) => Math.imul(value, 0x9e3779b1) >>> (32 - BITS);

/** One bit for each value, small enough to stay in the processor's cache, spares nearly every other value a look-up. */
export class BitFilter {
  readonly #bits = new Int32Array(1 << (BITS - 5));

  add(value: number): void {
    const slot = slotOf(value);
    this.#bits[slot >>> 5] = (this.#bits[slot >>> 5] ?? 0) | (1 << slot);
  }

  mayHave(value: number): boolean {
    const slot = slotOf(value);
    return ((this.#bits[slot >>> 5] ?? 0) & (1 << slot)) !== 0;
  }
}

export function addAll<Entry>(found: Set<Entry>, entries: Entry[] | undefined): void {
  if (entries) for (const entry of entries) found.add(entry);
}
