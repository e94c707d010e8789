import { append } from "../../keyed-lists.ts";
import { MIN_LITERAL } from "../pattern-needs.ts";
import { borrowUnits } from "../tokens.ts";
import { BitFilter } from "./bit-filter.ts";
import type { Shelves } from "./shelves.ts";

/** Five bits of each unit, which are the same for an ASCII letter and its capital. */
const push = (gram: number, unit: number) => (gram << 5) | (unit & 31);
const maskOf = (units: number) => (1 << (5 * units)) - 1;
const WIDEST = 6;
const TRIGRAM = maskOf(MIN_LITERAL);

/** Finds the shelves of pieces of a text, wherever in a word those begin, and a few more. */
export class LiteralFinder {
  readonly #shelves = new Map<number, number[]>();
  readonly #filter = new BitFilter();
  /** For the last three units of each piece, a bit for the piece's width. */
  readonly #widths = new Uint8Array(TRIGRAM + 1);

  add(literal: string, shelf: number): void {
    const width = Math.min(WIDEST, literal.length);
    const pieces = Array.from({ length: literal.length - width + 1 }, (_, from) =>
      literal
        .slice(from, from + width)
        .split("")
        .reduce((gram, unit) => push(gram, unit.charCodeAt(0)), 0),
    );
    // Literals may have much in common, as links do.
    const shares = (gram: number) => this.#shelves.get(gram)?.length ?? 0;
    const gram = pieces.reduce((a, b) => (shares(b) <= shares(a) ? b : a));
    append(this.#shelves, gram, shelf);
    this.#filter.add(gram);
    this.#widths[gram & TRIGRAM] = (this.#widths[gram & TRIGRAM] ?? 0) | (1 << width);
  }

  find(text: string, shelves: Shelves): void {
    if (this.#shelves.size === 0) return;
    const units = borrowUnits(text);
    const table = this.#widths;
    // Two units at a time, of which the last may be the zero that follows the text.
    for (let at = 0, gram = 0, { length } = text; at < length; at += 2) {
      const before = push(gram, units[at] ?? 0);
      gram = push(before, units[at + 1] ?? 0);
      if (((table[before & TRIGRAM] ?? 0) | (table[gram & TRIGRAM] ?? 0)) === 0) continue;
      this.#findEnding(before, shelves);
      this.#findEnding(gram, shelves);
    }
  }

  #findEnding(gram: number, shelves: Shelves): void {
    for (let widths = this.#widths[gram & TRIGRAM] ?? 0; widths !== 0; widths &= widths - 1) {
      const piece = gram & maskOf(31 - Math.clz32(widths & -widths));
      if (this.#filter.mayHave(piece)) shelves.reachAll(this.#shelves.get(piece));
    }
  }
}
