import { Queue } from "./queue.ts";
import { type Terms, termOf, weightOf } from "./terms.ts";
import { TUNING } from "./tuning.ts";

/** Only a term's latest uses are read, so an item costs the same however full the window is. */
const USES_READ = 32;

// A search runs to its end before the next begins, so all indexes share these. Each has a cell for a story's slot.
let votes = new Float64Array(0);
let lastVoter = new Int8Array(0);
const voted: number[] = [];

export interface Search {
  /** The item's weight for each of its terms, times the term's rarity. Together they have a length of 1. */
  query: number[];
  /** The slots of the stories that share the most with it, best first. */
  slots: number[];
}

/** For each term, the slot of the story of each report that has it, in the order of arrival. */
export class TermIndex {
  readonly #uses = new Map<number, Queue<number>>();

  add(terms: Terms, slot: number): void {
    if (slot >= votes.length) [votes, lastVoter] = [new Float64Array(2 * slot + 64), new Int8Array(2 * slot + 64)];
    for (const cell of terms) {
      const uses = this.#uses.get(termOf(cell));
      if (uses) uses.push(slot);
      else this.#uses.set(termOf(cell), new Queue(slot));
    }
  }

  /** `earlier` is the number of the story's uses of the term that came before this one. */
  remove(term: number, slot: number, earlier: number): void {
    const uses = this.#uses.get(term);
    if (uses?.length === 1) this.#uses.delete(term);
    else uses?.remove(slot, earlier);
  }

  /** `stories` is how many the window has. */
  search(terms: Terms, stories: number, most: number, isOpen: (slot: number) => boolean): Search {
    voted.length = 0;
    const query = terms.map((cell, at) => this.#vote(cell, at + 1, stories));
    const length = Math.sqrt(query.reduce((sum, weight) => sum + weight * weight, 0));
    const slots = mostVoted(most, isOpen);
    for (const slot of voted) votes[slot] = lastVoter[slot] = 0;
    return { query: query.map((weight) => weight / length), slots };
  }

  /** A term is rare if few stories have it. Counting items would make a large story's own name a common word. */
  #vote(cell: number, voter: number, stories: number): number {
    const uses = this.#uses.get(termOf(cell));
    const weightAmong = (having: number) => weightOf(cell) * Math.log((stories + TUNING.unseenStories) / (having + 1));
    if (!uses) return weightAmong(1);
    const { length } = uses;
    const read = Math.min(length, USES_READ);
    const vote = weightAmong(Math.min(stories, length));
    let different = 0;
    for (let at = length - 1; at >= length - read; at--) {
      const slot = uses.at(at) ?? 0;
      const last = lastVoter[slot];
      if (last === 0) voted.push(slot);
      // A story that uses the term again is the likelier for it.
      votes[slot] = (votes[slot] ?? 0) + (last === voter ? vote / 8 : vote);
      if (last !== voter) different++;
      lastVoter[slot] = voter;
    }
    // What few stories share among the latest uses, few share among the rest.
    return weightAmong(Math.min(stories, different + (length - read) * (different / read) ** 2));
  }
}

/** Ties go to the story that was met first, never to its slot, which differs after a restore. */
function mostVoted(most: number, isOpen: (slot: number) => boolean): number[] {
  const best: number[] = [];
  let least = 0;
  for (const slot of voted) {
    const count = votes[slot] ?? 0;
    if (count <= least || !isOpen(slot)) continue;
    let at = Math.min(best.length, most - 1);
    for (; at > 0 && (votes[best[at - 1] ?? 0] ?? 0) < count; at--) best[at] = best[at - 1] ?? 0;
    best[at] = slot;
    if (best.length === most) least = votes[best[most - 1] ?? 0] ?? 0;
  }
  return best;
}
