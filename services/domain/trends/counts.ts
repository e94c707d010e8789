/** How many there are in each group, where groups are numbered from 0 as they are met. */
export class Counts {
  #cells = new Int32Array(64);

  add(group: number): void {
    if (group >= this.#cells.length) {
      const full = this.#cells;
      this.#cells = new Int32Array(2 * group);
      this.#cells.set(full);
    }
    this.#cells[group] = (this.#cells[group] ?? 0) + 1;
  }

  of(group: number): number {
    return this.#cells[group] ?? 0;
  }

  first(groups: number): Int32Array {
    return Int32Array.from({ length: groups }, (_, group) => this.of(group));
  }
}

/** Items, counted by their periods and by their sources. */
export class Totals {
  readonly byPeriod = new Counts();
  readonly bySource = new Counts();
  size = 0;

  add(period: number, source: number): void {
    this.byPeriod.add(period);
    this.bySource.add(source);
    this.size++;
  }
}
