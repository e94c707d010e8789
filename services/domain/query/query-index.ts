import { ALWAYS, type Anchor, type Choice, cheapestFirst, choicesOf, choose } from "./anchors.ts";
import type { Document, Field } from "./document.ts";
import { FactFinder } from "./finders/fact-finder.ts";
import { LiteralFinder } from "./finders/literal-finder.ts";
import { PatternFinder } from "./finders/pattern-finder.ts";
import { PrefixFinder } from "./finders/prefix-finder.ts";
import { type Row, Shelves } from "./finders/shelves.ts";
import { WordFinder } from "./finders/word-finder.ts";
import { fieldsOf, leavesOf, type Query, termsOf } from "./query.ts";

/** Looking for a second anchor saves time only if few items have it. */
const DEAREST_SECOND = 12;

/** A word and a pair are both found by their hash, so they share a shelf if they share that. */
const nameOf = ({ kind, key }: Anchor) => (typeof key === "number" ? key : `${kind} ${key}`);

/** Finds the few queries that an item could match, in time that depends on the item and not on how many there are. */
export class QueryIndex<Entry extends { query: Query }> {
  readonly #entries: Entry[];
  readonly #shelves: Shelves;
  readonly #words = new WordFinder();
  readonly #prefixes = new PrefixFinder();
  readonly #literals = new LiteralFinder();
  readonly #links = new LiteralFinder();
  readonly #patterns = new PatternFinder();
  readonly #facts = new FactFinder();
  readonly #fields: Field[];

  /** `limitsOf` gives other choices for an entry, such as the facts `source`, which `candidates` is told of. */
  constructor(entries: Entry[], limitsOf: (entry: Entry) => Choice[] = () => []) {
    const terms = entries.flatMap(({ query }) => termsOf(query)).flatMap(leavesOf);
    const shares = new Map<Anchor["key"], number>();
    for (const { anchors } of terms.flatMap(choicesOf)) {
      for (const { key } of anchors) shares.set(key, (shares.get(key) ?? 0) + 1);
    }
    const numbers = new Map<string | number, number>();
    const rows: Row[][] = [];
    const shelfOf = (anchor: Anchor) => {
      const shelf = numbers.get(nameOf(anchor)) ?? rows.push([]) - 1;
      // A pair may have the hash of a word or of another pair, and is still looked for around its own words.
      if (!numbers.has(nameOf(anchor)) || anchor.kind === "pair") this.#lookFor(anchor, shelf);
      numbers.set(nameOf(anchor), shelf);
      return shelf;
    };
    const shelvesOf = ({ anchors }: Choice) => [...new Set(anchors.map(shelfOf))];
    for (const [number, entry] of entries.entries()) {
      const [first = ALWAYS, second] = cheapestFirst([...choose(entry.query, shares), ...limitsOf(entry)]);
      const others = second && second.cost < DEAREST_SECOND ? shelvesOf(second) : null;
      for (const shelf of shelvesOf(first)) for (const other of others ?? [shelf]) rows[shelf]?.push([number, other]);
    }
    this.#entries = entries;
    this.#shelves = new Shelves(rows);
    this.#fields = [...new Set(terms.flatMap((term) => (term.kind === "fact" ? [] : fieldsOf(term.field))))];
  }

  #lookFor(anchor: Anchor, shelf: number): void {
    if (anchor.kind === "word") this.#words.add(anchor.key, shelf);
    else if (anchor.kind === "pair") this.#words.addPair(anchor.words, shelf);
    else if (anchor.kind === "forms") this.#prefixes.addForms(anchor.inflected, shelf);
    else if (anchor.kind === "pattern") this.#patterns.add(anchor.pattern, shelf);
    else if (anchor.kind === "fact") this.#facts.add(anchor.field, anchor.value, shelf);
    else ({ prefix: this.#prefixes, literal: this.#literals, link: this.#links })[anchor.kind].add(anchor.key, shelf);
  }

  /** Every entry whose query matches, and a few whose query does not. */
  candidates(document: Document, sourceId = 0): Set<Entry> {
    const shelves = this.#shelves;
    this.#facts.find(document, sourceId, shelves);
    for (const field of this.#fields) {
      const tokens = document.tokens(field);
      this.#words.find(tokens, shelves);
      this.#prefixes.find(tokens, shelves);
      this.#literals.find(tokens.text, shelves);
      this.#patterns.find(tokens.text, shelves);
    }
    this.#links.find(document.url, shelves);
    return new Set(shelves.collect().map((number) => this.#entries[number] as Entry));
  }
}
