import { append } from "../keyed-lists.ts";
import { type Document, FIELDS, type Field } from "./document.ts";
import { pairHash } from "./keys.ts";
import { openHeadBits } from "./prefixes.ts";
import { endsInPartialWord, needsAWord, type Query, type Term, termsOf, wholeWords } from "./query.ts";
import { HEAD_LETTERS } from "./tokens.ts";

/** Something that an item must hold for a query to match: the hash of a word or of two neighbours, or a prefix. */
type Anchor = number | string;

interface Choice {
  anchors: Anchor[];
  /** Lower for anchors that fewer queries share, and then for longer ones, which tend to be rarer. */
  cost: number;
}

/** Any one of these would do for the term. */
function anchorsOf(term: Term): { anchor: Anchor; letters: number }[] {
  const { tokens, words } = term;
  const whole = words.slice(0, wholeWords(term));
  const prefixes = words.slice(whole.length).map((word) => ({ anchor: word, letters: word.length }));
  if (whole.length === 1) return [{ anchor: tokens.hash(0), letters: whole.join("").length }, ...prefixes];
  const pairs = whole.slice(1).map((word, index) => ({
    anchor: pairHash(tokens.hash(index), tokens.hash(index + 1)),
    letters: word.length + (whole[index]?.length ?? 0),
  }));
  return [...pairs, ...prefixes];
}

const cheapest = (choices: Choice[]) => choices.reduce((best, choice) => (choice.cost < best.cost ? choice : best));

function choose(query: Query, shares: Map<Anchor, number>): Choice {
  if (query.type === "not") throw new Error("A query that needs no word cannot be indexed");
  if (query.type === "term") {
    const costOf = (anchor: Anchor, letters: number) => (shares.get(anchor) ?? 0) + 1 / (1 + letters);
    return cheapest(
      anchorsOf(query).map(({ anchor, letters }) => ({ anchors: [anchor], cost: costOf(anchor, letters) })),
    );
  }
  const choices = query.parts.filter(needsAWord).map((part) => choose(part, shares));
  if (query.type === "and") return cheapest(choices);
  return { anchors: choices.flatMap(({ anchors }) => anchors), cost: choices.reduce((sum, { cost }) => sum + cost, 0) };
}

/** One bit per anchor, small enough to stay in the processor's cache, spares nearly every word a look-up. */
const FILTER_BITS = 20;
const slotOf = (value: number) => Math.imul(value, 0x9e3779b1) >>> (32 - FILTER_BITS);

/** Finds the few queries that an item could match, in time that depends on the item and not on how many there are. */
export class QueryIndex<Entry extends { query: Query }> {
  readonly #entries = new Map<Anchor, Entry[]>();
  readonly #filter = new Int32Array(1 << (FILTER_BITS - 5));
  readonly #fields: Field[];
  readonly #openBits: number[];
  readonly #prefixLengths: number[];

  constructor(entries: Entry[]) {
    const terms = entries.flatMap(({ query }) => termsOf(query));
    const shares = new Map<Anchor, number>();
    for (const { anchor } of terms.flatMap(anchorsOf)) shares.set(anchor, (shares.get(anchor) ?? 0) + 1);
    for (const entry of entries) {
      for (const anchor of new Set(choose(entry.query, shares).anchors)) {
        append(this.#entries, anchor, entry);
        if (typeof anchor === "number") this.#admit(anchor);
      }
    }
    const lengths = new Set<number>();
    for (const { tokens, words } of terms.filter(endsInPartialWord)) {
      lengths.add(words.at(-1)?.length ?? HEAD_LETTERS);
      this.#admit(tokens.head(tokens.length - 1));
    }
    this.#prefixLengths = [...lengths];
    this.#openBits = [...new Set(this.#prefixLengths.map(openHeadBits))];
    const named = new Set<Field | null>(terms.map((term) => term.field));
    this.#fields = FIELDS.filter((field) => field === "title" || field === "text" || named.has(field));
  }

  #admit(value: number): void {
    const slot = slotOf(value);
    this.#filter[slot >>> 5] = (this.#filter[slot >>> 5] ?? 0) | (1 << slot);
  }

  #admits(value: number): boolean {
    const slot = slotOf(value);
    return ((this.#filter[slot >>> 5] ?? 0) & (1 << slot)) !== 0;
  }

  /** Every entry whose query matches, and a few whose query does not. */
  candidates(document: Document): Set<Entry> {
    const anchors = new Set<Anchor>();
    for (const field of this.#fields) {
      const tokens = document.tokens(field);
      for (let index = 0; index < tokens.length; index++) {
        const hash = tokens.hash(index);
        if (this.#admits(hash)) anchors.add(hash);
        const pair = index > 0 ? pairHash(tokens.hash(index - 1), hash) : hash;
        if (this.#admits(pair)) anchors.add(pair);
        for (const open of this.#openBits) {
          if (!this.#admits((tokens.head(index) >> open) << open)) continue;
          const word = tokens.word(index);
          for (const length of this.#prefixLengths) if (length <= word.length) anchors.add(word.slice(0, length));
          break;
        }
      }
    }
    const found = new Set<Entry>();
    for (const anchor of anchors) for (const entry of this.#entries.get(anchor) ?? []) found.add(entry);
    return found;
  }
}
