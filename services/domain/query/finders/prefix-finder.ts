import { append } from "../../keyed-lists.ts";
import { fold } from "../characters.ts";
import { type Inflected, isFormOf } from "../forms.ts";
import { openHeadBits } from "../prefixes.ts";
import { headOf, type Tokens } from "../tokens.ts";
import { addAll, BitFilter } from "./bit-filter.ts";

const REMEMBERED_WORDS = 100_000;
const LONGEST_REMEMBERED = 40;
const NONE: never[] = [];

/** Finds the entries that are filed under the beginnings of a text's words, or under words of which it has a form. */
export class PrefixFinder<Entry> {
  readonly #entries = new Map<string, { entry: Entry; inflected: Inflected | null }[]>();
  readonly #heads = new BitFilter();
  readonly #lengths = new Set<number>();
  #openBits: number[] = [];
  #hasForms = false;
  /** The same few thousand words pass the filter again and again. */
  readonly #remembered = new Map<string, Entry[]>();

  add(prefix: string, entry: Entry, inflected: Inflected | null = null): void {
    append(this.#entries, prefix, { entry, inflected });
    this.#heads.add(headOf(prefix));
    this.#lengths.add(prefix.length);
    this.#openBits = [...new Set([...this.#openBits, openHeadBits(prefix.length)])];
    this.#hasForms ||= inflected !== null;
  }

  find(tokens: Tokens, found: Set<Entry>): void {
    if (this.#entries.size === 0) return;
    for (let index = 0; index < tokens.length; index++) {
      if (this.#mayHave(tokens.head(index))) addAll(found, this.#entriesOf(tokens.spelled(index)));
    }
    for (const index of this.#hasForms ? tokens.hyphenated() : NONE) {
      const head = tokens.head(index);
      const letters = 5 - Math.floor((31 - Math.clz32(head & -head)) / 5);
      const joined = this.#mayHave(head | (tokens.head(index + 1) >> (5 * letters))) && tokens.joinedUp(index);
      if (joined) addAll(found, this.#entriesOf(joined));
    }
  }

  #mayHave(head: number): boolean {
    for (const open of this.#openBits) if (this.#heads.mayHave((head >> open) << open)) return true;
    return false;
  }

  #entriesOf(spelled: string): Entry[] {
    const remembered = this.#remembered.get(spelled);
    if (remembered) return remembered;
    const word = fold(spelled);
    const entries = [...this.#lengths]
      .flatMap((length) => (length <= word.length && this.#entries.get(word.slice(0, length))) || [])
      .flatMap(({ entry, inflected }) => (!inflected || isFormOf(inflected, spelled) ? [entry] : []));
    if (this.#remembered.size >= REMEMBERED_WORDS) this.#remembered.clear();
    // A slice would keep its whole text in memory.
    if (spelled.length <= LONGEST_REMEMBERED)
      this.#remembered.set(structuredClone(spelled), entries.length > 0 ? entries : NONE);
    return entries;
  }
}
