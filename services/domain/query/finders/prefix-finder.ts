import { append } from "../../keyed-lists.ts";
import { fold } from "../characters.ts";
import { type Inflected, isFormOf } from "../forms.ts";
import { openHeadBits } from "../prefixes.ts";
import { HEAD_LETTERS, headOf, STEM_LETTERS, type Tokens, tokenize } from "../tokens.ts";
import { addAll, BitFilter } from "./bit-filter.ts";
import { WordMemory } from "./word-memory.ts";

const START_SHIFT = openHeadBits(3);
const LONGEST = 15;
/** Sets of lengths, a bit for each: those that three letters settle, and those that a head or a stem can rule out. */
const lengthsUpTo = (letters: number) => (2 << letters) - 1;
const SHORT = lengthsUpTo(3);
const FOUR = lengthsUpTo(4) & ~SHORT;
const BY_HEAD = lengthsUpTo(STEM_LETTERS - 1) & ~lengthsUpTo(4);
const BY_STEM = lengthsUpTo(LONGEST) & ~lengthsUpTo(STEM_LETTERS - 1);

/** The head of two words written as one. */
function joinHeads(first: number, second: number): number {
  const letters = HEAD_LETTERS - Math.floor((31 - Math.clz32(first & -first)) / 5);
  return first | (second >> (5 * letters));
}

/** Finds the entries that are filed under the beginnings of a text's words, or under words of which it has a form. */
export class PrefixFinder<Entry> {
  readonly #entries = new Map<string, { entry: Entry; inflected: Inflected | null }[]>();
  /** For each three letters, the lengths of the prefixes that start so. */
  readonly #lengths = new Uint16Array(1 << (5 * 3));
  readonly #filter = new BitFilter();
  /** The same few thousand words pass those two again and again. */
  #memory: WordMemory<Entry> | undefined;
  #hasForms = false;

  add(prefix: string, entry: Entry, inflected: Inflected | null = null): void {
    const key = prefix.slice(0, LONGEST);
    append(this.#entries, key, { entry, inflected });
    const head = headOf(key);
    const last = (head + (1 << openHeadBits(key.length)) - 1) >> START_SHIFT;
    for (let start = head >> START_SHIFT; start <= last; start++) {
      this.#lengths[start] = (this.#lengths[start] ?? 0) | (1 << key.length);
    }
    this.#filter.add(head);
    this.#filter.add(tokenize(prefix).stem(0));
  }

  addForms(inflected: Inflected, entry: Entry): void {
    for (const root of inflected.roots) this.add(root, entry, inflected);
    this.#hasForms = true;
  }

  find(tokens: Tokens, found: Set<Entry>): void {
    if (this.#entries.size === 0) return;
    this.#memory ??= new WordMemory((spelled) => this.#entriesOf(spelled));
    const memory = this.#memory;
    for (let index = 0; index < tokens.length; index++) {
      if (this.#mayHave(tokens.head(index), tokens.stem(index))) addAll(found, memory.recall(tokens, index, index));
    }
    if (!this.#hasForms) return;
    for (const index of tokens.hyphenated()) {
      const head = joinHeads(tokens.head(index), tokens.head(index + 1));
      if (this.#mayHave(head, null)) addAll(found, memory.recall(tokens, index, index + 1));
    }
  }

  /** `stem` is null if it is not known. */
  #mayHave(head: number, stem: number | null): boolean {
    const lengths = this.#lengths[head >> START_SHIFT] ?? 0;
    if (lengths === 0) return false;
    const filter = this.#filter;
    if (lengths & SHORT || (lengths & FOUR && filter.mayHave(head & ~31))) return true;
    if (!filter.mayHave(head)) return false;
    return (
      (lengths & BY_HEAD) !== 0 ||
      ((lengths & BY_STEM) !== 0 && (stem === null || (stem !== 0 && filter.mayHave(stem))))
    );
  }

  #entriesOf(spelled: string): Entry[] {
    const word = fold(spelled);
    const lengths = this.#lengths[headOf(word) >> START_SHIFT] ?? 0;
    const entries = [];
    for (let length = Math.min(word.length, LONGEST); length > 0; length--) {
      const filed = lengths & (1 << length) ? this.#entries.get(word.slice(0, length)) : undefined;
      for (const { entry, inflected } of filed ?? [])
        if (!inflected || isFormOf(inflected, spelled)) entries.push(entry);
    }
    return entries;
  }
}
