import { Ballot, insertBy } from "./ballot.ts";
import { TermTable } from "./term-table.ts";
import { MOST_TERMS, type Terms, termOf, weightOf } from "./terms.ts";
import { TUNING } from "./tuning.ts";
import { REMOVED, UseLog } from "./use-log.ts";

/** Only the latest uses of an item's most telling terms are read, so it costs the same however full the window is. */
const TERMS_READ = 6;
const USES_READ = 12;

// A search runs to its end before the next begins, so all indexes share these.
const ballot = new Ballot();
const query = new Float64Array(MOST_TERMS);
const positions = new Int32Array(MOST_TERMS);
const usesLeft = new Int32Array(MOST_TERMS);

export interface Search {
  /** The item's weight for each term, times the term's rarity, scaled to a length of 1. Good until the next search. */
  query: Float64Array;
  /** The slots of the stories that share the most with it, best first. */
  slots: number[];
}

/** Which stories have each term. */
export class TermIndex {
  readonly #table = new TermTable();
  readonly #log = new UseLog();

  /** `weights` are the story's for these terms, before the report joined it. Returns the position for `remove`. */
  add(terms: Terms, slot: number, weights: Int32Array): number {
    const first = this.#log.end;
    for (let at = 0; at < terms.length; at++) {
      const term = termOf(terms[at] ?? 0);
      const row = this.#table.rowOf(term);
      const stories = this.#table.stories(row);
      const position = this.#log.end;
      this.#log.push(slot, stories === 0 ? 0 : (position - this.#table.latest(row)) | 0);
      this.#table.set(row, term, weights[at] === 0 ? stories + 1 : stories, position);
    }
    return first;
  }

  /** `weights` are the story's for these terms, before the report left it. */
  remove(terms: Terms, position: number, weights: Int32Array): void {
    for (let at = 0; at < terms.length; at++) {
      const cell = terms[at] ?? 0;
      this.#log.remove(position + at);
      if (weights[at] !== weightOf(cell)) continue;
      const row = this.#table.rowOf(termOf(cell));
      this.#table.set(row, termOf(cell), this.#table.stories(row) - 1, this.#table.latest(row));
    }
  }

  /** A term is rare if few of the window's `stories` have it. Counting reports would make a large story's name common. */
  search(terms: Terms, stories: number): Search {
    const known: number[] = [];
    let squares = 0;
    for (let at = 0; at < terms.length; at++) {
      const row = this.#table.rowOf(termOf(terms[at] ?? 0));
      query[at] = this.#table.stories(row);
      positions[at] = this.#table.latest(row);
    }
    for (let at = 0; at < terms.length; at++) {
      const having = query[at] ?? 0;
      const weight = weightOf(terms[at] ?? 0) * Math.log((stories + TUNING.unseenStories) / (Math.max(1, having) + 1));
      query[at] = weight;
      squares += weight * weight;
      if (having > 0) insertBy(query, known, at);
    }
    for (let at = 0; at < terms.length; at++) query[at] = (query[at] ?? 0) / Math.sqrt(squares);
    this.#vote(known.slice(0, TERMS_READ));
    return { query, slots: ballot.close(TUNING.leastVotes) };
  }

  /** The terms take turns, so that the processor can wait for several reads at once. */
  #vote(voters: number[]): void {
    usesLeft.fill(USES_READ);
    for (let open = voters.length; open > 0; ) {
      for (const at of voters) {
        if (usesLeft[at] === 0) continue;
        const position = positions[at] ?? 0;
        const slot = this.#log.slotAt(position);
        const step = this.#log.stepAt(position);
        if (slot !== REMOVED) ballot.vote(slot, at, query[at] ?? 0);
        positions[at] = position - step;
        usesLeft[at] = step === 0 ? 0 : (usesLeft[at] ?? 0) - (slot === REMOVED ? 0 : 1);
        if (usesLeft[at] === 0) open--;
      }
    }
  }
}
