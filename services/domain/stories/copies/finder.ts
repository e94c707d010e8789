import { Queue } from "../queue.ts";
import { WINDOW_ITEMS } from "../window.ts";
import { signatureOf } from "./signature.ts";
import { originalAmong, type Wording } from "./verdict.ts";

/** A template's keys are shared by all that is made from it, so only a key's latest items are looked at. */
const LATEST_OF_KEY = 16;
/** Fifty words in a row give this many. One alone is mostly a stock phrase. */
const LEAST_SHARED_KEYS = 2;
const MOST_CANDIDATES = 6;
/** Of all the texts that are remembered, in UTF-16 units. */
const MOST_TEXT = 100_000_000;

/** The few items most worth comparing, oldest first. `found` has an item's id once for each key that it shares. */
export function shortlist(found: number[]): number[] {
  const counts = new Map<number, number>();
  for (const id of found) counts.set(id, (counts.get(id) ?? 0) + 1);
  const ranked = [...counts]
    .filter(([, count]) => count >= LEAST_SHARED_KEYS)
    .sort(([id, count], [otherId, otherCount]) => otherCount - count || otherId - id);
  return ranked
    .slice(0, MOST_CANDIDATES)
    .map(([id]) => id)
    .sort((a, b) => a - b);
}

/** Finds copies among items that are given to it in order, keeping the latest originals in memory. */
export class CopyFinder<Original extends Wording> {
  readonly #capacity: number;
  readonly #originals = new Map<number, { original: Original; keys: number[] }>();
  /** Most keys have one item, which needs no list. */
  readonly #byKey = new Map<number, number | Queue<number>>();
  #next = 0;
  #textLength = 0;

  constructor(capacity = WINDOW_ITEMS) {
    this.#capacity = capacity;
  }

  /** Returns the item that this one is a copy of. If there is none, this one is remembered. */
  check(item: Original): Original | undefined {
    const keys = signatureOf(item.text);
    if (keys.length === 0) return undefined;
    const found: number[] = [];
    for (const key of keys) {
      const ids = this.#byKey.get(key);
      if (ids !== undefined) found.push(...(ids instanceof Queue ? ids.latest(LATEST_OF_KEY) : [ids]));
    }
    const candidates = shortlist(found).flatMap((id) => this.#originals.get(id)?.original ?? []);
    const original = originalAmong(item, candidates);
    if (!original) this.#remember(item, keys);
    return original;
  }

  #remember(original: Original, keys: number[]): void {
    const id = this.#next++;
    this.#originals.set(id, { original, keys: keys.slice() });
    this.#textLength += original.text.length;
    for (const key of keys) {
      const ids = this.#byKey.get(key);
      if (ids instanceof Queue) ids.push(id);
      else this.#byKey.set(key, ids === undefined ? id : new Queue([ids, id]));
    }
    while (this.#originals.size > this.#capacity || this.#textLength > MOST_TEXT) this.#forgetOldest();
  }

  #forgetOldest(): void {
    const id = this.#next - this.#originals.size;
    const oldest = this.#originals.get(id);
    this.#originals.delete(id);
    this.#textLength -= oldest?.original.text.length ?? 0;
    for (const key of oldest?.keys ?? []) {
      const ids = this.#byKey.get(key);
      if (ids instanceof Queue && ids.length > 1) ids.remove(id);
      else this.#byKey.delete(key);
    }
  }
}
