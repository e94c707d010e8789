import { Totals } from "./counts.ts";

const GOLDEN = (Math.sqrt(5) - 1) / 2;
/** For 95% of samples. */
const Z = 1.96;
/** A group's own rate is mixed with this many readings at the overall rate, since it may have few or none. */
const BORROWED_READINGS = 2;

const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));

/** Whole numbers with the same total. Rounding each by itself would lose a match in every few days altogether. */
export function roundTogether(estimates: Float64Array): Float64Array {
  let owed = 0;
  return estimates.map((estimate) => {
    owed += estimate % 1;
    const extra = Math.round(owed);
    owed -= extra;
    return Math.floor(estimate) + extra;
  });
}

/** Spreads the numbers 0, 1, 2 and so on evenly between 0 and 1, in a pattern that never repeats. */
function lotOf(number: number): number {
  const turns = number * GOLDEN;
  return turns - Math.floor(turns);
}

/** A row's cells. */
const [ID, PERIOD, SOURCE, LOT, CELLS] = [0, 1, 2, 3, 4];

/**
 * Candidates that are read in an order whose every beginning is spread evenly over them, and what the rest are likely to
 * be. It counts all, and keeps an evenly spread share of them as rows.
 */
export class Sample {
  readonly #all = new Totals();
  readonly #read = new Totals();
  readonly #matched = new Totals();
  readonly #mostKept: number;
  #cells = new Float64Array(64 * CELLS);
  #rows = 0;
  #keptShare = 1;
  #stride = 0;
  #next = 0;

  constructor(mostKept: number) {
    this.#mostKept = mostKept;
  }

  /** All must be added before any is taken. */
  add(id: number, period: number, source: number): void {
    const lot = lotOf(this.#all.size);
    this.#all.add(period, source);
    if (lot >= this.#keptShare) return;
    const at = CELLS * this.#rows++;
    if (at === this.#cells.length) {
      const full = this.#cells;
      this.#cells = new Float64Array(Math.min(2 * at, CELLS * (this.#mostKept + 1)));
      this.#cells.set(full);
    }
    const cells = this.#cells;
    cells[at + ID] = id;
    cells[at + PERIOD] = period;
    cells[at + SOURCE] = source;
    cells[at + LOT] = lot;
    while (this.#rows > this.#mostKept) this.#halve();
  }

  #halve(): void {
    const [cells, end] = [this.#cells, CELLS * this.#rows];
    this.#keptShare /= 2;
    let used = 0;
    for (let at = 0; at < end; at += CELLS) {
      if ((cells[at + LOT] ?? 0) >= this.#keptShare) continue;
      for (let cell = 0; cell < CELLS; cell++) cells[used++] = cells[at + cell] ?? 0;
    }
    this.#rows = used / CELLS;
  }

  get unread(): number {
    return this.#all.size - this.#read.size;
  }

  get readable(): number {
    return this.#rows - this.#read.size;
  }

  /** Up to `count` more rows. Each must then be recorded. */
  take(count: number): number[] {
    this.#stride ||= Math.ceil(this.#rows * GOLDEN);
    while (greatestDivisor(this.#stride, this.#rows) > 1) this.#stride++;
    return Array.from({ length: Math.min(count, this.readable) }, () => {
      this.#next = (this.#next + this.#stride) % this.#rows;
      return this.#next;
    });
  }

  idOf(row: number): number {
    return this.#cells[CELLS * row + ID] ?? 0;
  }

  record(row: number, isMatch: boolean): void {
    const [period, source] = [this.#cells[CELLS * row + PERIOD] ?? 0, this.#cells[CELLS * row + SOURCE] ?? 0];
    this.#read.add(period, source);
    if (isMatch) this.#matched.add(period, source);
  }

  get #rate(): number {
    return this.#matched.size / Math.max(1, this.#read.size);
  }

  /** Adds each group's matches to `sums`: those that were found, and as many of its unread candidates as those suggest. */
  addTo(sums: Float64Array, groups: "byPeriod" | "bySource"): void {
    for (const [group, sum] of sums.entries()) {
      const [found, readings] = [this.#matched[groups].of(group), this.#read[groups].of(group)];
      const rate = (found + BORROWED_READINGS * this.#rate) / (readings + BORROWED_READINGS);
      sums[group] = sum + found + rate * (this.#all[groups].of(group) - readings);
    }
  }

  /** How far off the number of matches may be, by the longer side of Wilson's interval, which holds at rates of 0 and 1 too. */
  get margin(): number {
    const [rate, readings] = [this.#rate, this.#read.size];
    if (readings === 0) return this.unread;
    const pull = Z ** 2 / readings;
    const spread = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4);
    const side = (Math.abs(0.5 - rate) * pull + spread) / (1 + pull);
    return side * Math.sqrt(this.unread * this.#all.size);
  }
}
