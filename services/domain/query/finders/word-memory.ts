import type { Tokens } from "../tokens.ts";

const SLOT_BITS = 15;

/** Unlike a token's own hash, it tells accents apart, as stemmers do. */
function spellingHash(text: string, start: number, end: number): number {
  let hash = 1;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 33) + text.charCodeAt(at)) | 0;
  return hash;
}

/**
 * Keeps the answers for the words that were lately met, with no string made to look one up. A word is known by two
 * hashes: that another should have both is too unlikely to matter.
 */
export class WordMemory<Answer> {
  readonly #hashes = new Int32Array(2 << SLOT_BITS);
  readonly #answers: (Answer | undefined)[] = new Array(1 << SLOT_BITS);
  readonly #answer: (spelled: string) => Answer;

  constructor(answer: (spelled: string) => Answer) {
    this.#answer = answer;
  }

  /** For one token, or for two that a hyphen joins. */
  recall(tokens: Tokens, first: number, last: number): Answer {
    const hashes = this.#hashes;
    const hash = tokens.hash(last);
    const check = spellingHash(tokens.text, tokens.start(first), tokens.end(last));
    const slot = Math.imul(hash + check, 0x9e3779b1) >>> (32 - SLOT_BITS);
    const known = hashes[2 * slot] === hash && hashes[2 * slot + 1] === check ? this.#answers[slot] : undefined;
    if (known !== undefined) return known;
    const answer = this.#answer(first === last ? tokens.spelled(first) : (tokens.joinedUp(first) ?? ""));
    hashes[2 * slot] = hash;
    hashes[2 * slot + 1] = check;
    this.#answers[slot] = answer;
    return answer;
  }
}
