import { append } from "../../keyed-lists.ts";
import { pairHash } from "../keys.ts";
import type { Tokens } from "../tokens.ts";
import { addAll, BitFilter } from "./bit-filter.ts";

/** Finds the entries that are filed under a text's words, or under its pairs of neighbours. */
export class WordFinder<Entry> {
  readonly #entries = new Map<number, Entry[]>();
  readonly #filter = new BitFilter();
  readonly #pairsWith = new Map<number, number>();
  readonly #newPairs: [number, number][] = [];

  add(hash: number, entry: Entry): void {
    append(this.#entries, hash, entry);
    this.#filter.add(hash);
  }

  addPair(words: [number, number], entry: Entry): void {
    this.add(pairHash(...words), entry);
    this.#newPairs.push(words);
    for (const word of words) this.#pairsWith.set(word, (this.#pairsWith.get(word) ?? 0) + 1);
  }

  /** A pair is looked for only around the word that fewer pairs have, which is likely to be the rarer. */
  #admitPairs(): void {
    const pairsWith = (word: number) => this.#pairsWith.get(word) ?? 0;
    for (const [a, b] of this.#newPairs.splice(0)) this.#filter.add(pairsWith(a) < pairsWith(b) ? a : b);
  }

  find(tokens: Tokens, found: Set<Entry>): void {
    if (this.#newPairs.length > 0) this.#admitPairs();
    const filter = this.#filter;
    for (let index = 0; index < tokens.length; index++) {
      if (filter.mayHave(tokens.hash(index))) this.#findAt(tokens, index, found);
    }
  }

  #findAt(tokens: Tokens, index: number, found: Set<Entry>): void {
    const hash = tokens.hash(index);
    addAll(found, this.#entries.get(hash));
    if (index > 0) this.#findPair(pairHash(tokens.hash(index - 1), hash), found);
    if (index + 1 < tokens.length) this.#findPair(pairHash(hash, tokens.hash(index + 1)), found);
  }

  #findPair(pair: number, found: Set<Entry>): void {
    if (this.#filter.mayHave(pair)) addAll(found, this.#entries.get(pair));
  }
}
