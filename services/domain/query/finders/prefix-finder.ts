import { append } from "../../keyed-lists.ts";
import { fold } from "../characters.ts";
import { type Inflected, isFormOf } from "../forms.ts";
import { openHeadBits } from "../prefixes.ts";
import { HEAD_LETTERS, headOf, STEM_LETTERS, type Tokens, tokenize } from "../tokens.ts";
import { BitFilter } from "./bit-filter.ts";
import type { Shelves } from "./shelves.ts";
import { WordMemory } from "./word-memory.ts";

const START_SHIFT = openHeadBits(3);
const LONGEST = 15;
/** As a set of lengths, with a bit for each. */
const UP_TO_THREE = 0b1111;
const LAST_LETTER = (1 << openHeadBits(4)) - 1;

/** The head of two words written as one. */
function joinHeads(first: number, second: number): number {
  const letters = HEAD_LETTERS - Math.floor((31 - Math.clz32(first & -first)) / 5);
  return first | (second >> (5 * letters));
}

/** Finds the shelves of the beginnings of a text's words, and of words of which it has a form. */
export class PrefixFinder {
  readonly #filed = new Map<string, { shelf: number; inflected: Inflected | null }[]>();
  /** For each three letters, the lengths of the prefixes that start so. */
  readonly #lengths = new Uint16Array(1 << (5 * 3));
  readonly #filter = new BitFilter();
  /** The heads of the roots that are known by a stem, which two words joined up do not have. */
  readonly #longRoots = new BitFilter();
  /** The same few thousand words pass those again and again. */
  #memory: WordMemory<number> | undefined;
  #hasForms = false;

  add(prefix: string, shelf: number, inflected: Inflected | null = null): void {
    const key = prefix.slice(0, LONGEST);
    append(this.#filed, key, { shelf, inflected });
    const head = headOf(key);
    const last = (head + (1 << openHeadBits(key.length)) - 1) >> START_SHIFT;
    for (let start = head >> START_SHIFT; start <= last; start++) {
      this.#lengths[start] = (this.#lengths[start] ?? 0) | (1 << key.length);
    }
    // A prefix is known by as many of its letters as a token can tell.
    if (key.length >= STEM_LETTERS) this.#filter.add(tokenize(prefix).stem(0));
    else if (key.length >= HEAD_LETTERS) this.#filter.add(head);
    else if (key.length === 4) this.#filter.add(head | LAST_LETTER);
    if (inflected && key.length >= STEM_LETTERS) this.#longRoots.add(head);
  }

  addForms(inflected: Inflected, shelf: number): void {
    for (const root of inflected.roots) this.add(root, shelf, inflected);
    this.#hasForms = true;
  }

  find(tokens: Tokens, shelves: Shelves): void {
    if (this.#filed.size === 0) return;
    this.#memory ??= new WordMemory((spelled) => this.#shelvesOf(spelled));
    const memory = this.#memory;
    for (let index = 0; index < tokens.length; index++) {
      if (this.#mayHave(tokens.head(index), tokens.stem(index))) shelves.reachAll(memory.recall(tokens, index, index));
    }
    if (!this.#hasForms) return;
    for (const index of tokens.hyphenated()) {
      const head = joinHeads(tokens.head(index), tokens.head(index + 1));
      if (this.#mayHave(head, head) || this.#longRoots.mayHave(head))
        shelves.reachAll(memory.recall(tokens, index, index + 1));
    }
  }

  /** Each test nearly always fails, so the processor foresees which way it goes. */
  #mayHave(head: number, stem: number): boolean {
    const filter = this.#filter;
    return (
      ((this.#lengths[head >> START_SHIFT] ?? 0) & UP_TO_THREE) !== 0 ||
      filter.mayHave(head | LAST_LETTER) ||
      filter.mayHave(head) ||
      filter.mayHave(stem)
    );
  }

  #shelvesOf(spelled: string): number[] {
    const word = fold(spelled);
    const lengths = this.#lengths[headOf(word) >> START_SHIFT] ?? 0;
    const shelves = [];
    for (let length = Math.min(word.length, LONGEST); length > 0; length--) {
      const filed = lengths & (1 << length) ? this.#filed.get(word.slice(0, length)) : undefined;
      for (const { shelf, inflected } of filed ?? [])
        if (!inflected || isFormOf(inflected, spelled)) shelves.push(shelf);
    }
    return shelves;
  }
}
