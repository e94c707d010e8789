import { Queue } from "./queue.ts";
import { MOST_TERMS, type Terms, termOf, weightOf } from "./terms.ts";

/** An item, as far as grouping needs it. */
export interface Report {
  id: number;
  arrivedAt: number;
  /** When it was published, if that is known. */
  date: number | null;
  /** Equal for the items of one publisher. */
  outlet: number;
  terms: Terms;
}

/** Most stories are smaller than this, and a table of sums for each would take several times the memory. */
const SUMMED_FROM = 9;
const NO_REPORTS = new Queue<Report>();
const scratch = new Int32Array(MOST_TERMS);

/** The reports of one event that are in the window, and the sum of their terms. */
export class Story {
  readonly id: number;
  /** A small number that no other story in the window has. */
  readonly slot: number;
  reports = NO_REPORTS;
  /** The sum of the squares of its terms' weights. */
  squares = 0;
  #sums: Map<number, number> | null = null;

  constructor(id: number, slot: number) {
    this.id = id;
    this.slot = slot;
  }

  get latest(): Report | undefined {
    return this.reports.at(this.reports.length - 1);
  }

  /**
   * Writes the story's weight for each of the terms. While the story is small, the reports of the given outlet are left
   * out: what they share with its next item is more often its house style or a series than an event.
   */
  weigh(terms: Terms, outlet: number | null, weights: Int32Array): void {
    const sums = this.#sums;
    for (let at = 0; at < terms.length; at++) weights[at] = sums?.get(termOf(terms[at] ?? 0)) ?? 0;
    if (sums) return;
    for (let index = 0; index < this.reports.length; index++) {
      const report = this.reports.at(index);
      if (report && report.outlet !== outlet) addShared(terms, report.terms, weights);
    }
  }

  /** Returns the weights that the story had for the report's terms. They are good until the next change to any story. */
  add(report: Report): Int32Array {
    this.#count(report.terms, 1);
    // An array that grows from nothing takes room for 17, and most stories stay at one.
    if (this.reports.length === 0) this.reports = new Queue([report]);
    else this.reports.push(report);
    if (this.reports.length === SUMMED_FROM) {
      this.#sums = new Map();
      for (let index = 0; index < SUMMED_FROM; index++) this.#sum(this.reports.at(index)?.terms ?? [], 1);
    }
    return scratch;
  }

  /** Returns the same as `add`. */
  remove(report: Report): Int32Array {
    this.#count(report.terms, -1);
    this.reports.remove(report);
    if (this.reports.length < SUMMED_FROM) this.#sums = null;
    return scratch;
  }

  #count(terms: Terms, sign: number): void {
    this.weigh(terms, null, scratch);
    for (let at = 0; at < terms.length; at++) {
      const change = sign * weightOf(terms[at] ?? 0);
      this.squares += change * (2 * (scratch[at] ?? 0) + change);
    }
    this.#sum(terms, sign);
  }

  #sum(terms: Terms, sign: number): void {
    if (!this.#sums) return;
    for (const cell of terms) {
      const sum = (this.#sums.get(termOf(cell)) ?? 0) + sign * weightOf(cell);
      if (sum === 0) this.#sums.delete(termOf(cell));
      else this.#sums.set(termOf(cell), sum);
    }
  }
}

function addShared(terms: Terms, others: Terms, weights: Int32Array): void {
  let at = 0;
  for (const other of others) {
    while (at < terms.length && termOf(terms[at] ?? 0) < termOf(other)) at++;
    if (at === terms.length) return;
    if (termOf(terms[at] ?? 0) === termOf(other)) weights[at] = (weights[at] ?? 0) + weightOf(other);
  }
}
