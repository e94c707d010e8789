import { borrowUnits, type Tokens } from "../tokens.ts";

const SLOT_BITS = 16;
const SLOTS = 1 << SLOT_BITS;
/** A slot is a word's two hashes, and its answer's place in a list; 0 if it is free. */
const CELLS = 3;
const NONE: never[] = [];

/** Unlike a token's own hash, it tells accents apart, as stemmers do. */
function spellingHash(units: Uint16Array, start: number, end: number): number {
  let hash = 1;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 33) + (units[at] ?? 0)) | 0;
  return hash;
}

/**
 * Keeps what each word led to, with no string made to look one up. A word is known by two hashes: that another should
 * have both is too unlikely to matter.
 */
export class WordMemory<Entry> {
  readonly #slots = new Int32Array(CELLS * SLOTS);
  readonly #answers: Entry[][] = [NONE, NONE];
  readonly #entriesOf: (spelled: string) => Entry[];
  #words = 0;

  constructor(entriesOf: (spelled: string) => Entry[]) {
    this.#entriesOf = entriesOf;
  }

  /** For one token, or for two that a hyphen joins. */
  recall(tokens: Tokens, first: number, last: number): Entry[] {
    const slots = this.#slots;
    const hash = tokens.hash(last);
    const check = spellingHash(borrowUnits(tokens.text), tokens.start(first), tokens.end(last));
    let at = CELLS * (Math.imul(hash + check, 0x9e3779b1) >>> (32 - SLOT_BITS));
    for (; slots[at + 2] !== 0; at = (at + CELLS) % slots.length) {
      if (slots[at] === hash && slots[at + 1] === check) return this.#answers[slots[at + 2] ?? 0] ?? NONE;
    }
    const entries = this.#entriesOf(first === last ? tokens.spelled(first) : (tokens.joinedUp(first) ?? ""));
    slots.set([hash, check, entries.length > 0 ? this.#answers.push(entries) - 1 : 1], at);
    if (++this.#words > SLOTS / 2) this.#forget();
    return entries;
  }

  #forget(): void {
    this.#slots.fill(0);
    this.#answers.length = 2;
    this.#words = 0;
  }
}
