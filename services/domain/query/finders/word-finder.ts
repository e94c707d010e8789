import { append } from "../../keyed-lists.ts";
import { pairHash } from "../keys.ts";
import type { Tokens } from "../tokens.ts";
import { addAll, BitFilter } from "./bit-filter.ts";

/** Finds the entries that are filed under a text's words, or under its pairs of neighbours. */
export class WordFinder<Entry> {
  readonly #entries = new Map<number, Entry[]>();
  readonly #filter = new BitFilter();

  add(hash: number, entry: Entry): void {
    append(this.#entries, hash, entry);
    this.#filter.add(hash);
  }

  find(tokens: Tokens, found: Set<Entry>): void {
    const filter = this.#filter;
    for (let index = 0, previous = 0; index < tokens.length; index++) {
      const hash = tokens.hash(index);
      if (filter.mayHave(hash)) addAll(found, this.#entries.get(hash));
      const pair = pairHash(previous, hash);
      if (filter.mayHave(pair)) addAll(found, this.#entries.get(pair));
      previous = hash;
    }
  }
}
