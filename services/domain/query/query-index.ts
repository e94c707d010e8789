import { ALWAYS, type Anchor, type Choice, cheapestFirst, choicesOf, choose, factAnchor } from "./anchors.ts";
import type { Document, Field } from "./document.ts";
import { languageCodesOf } from "./facts.ts";
import { LiteralFinder } from "./finders/literal-finder.ts";
import { PatternFinder } from "./finders/pattern-finder.ts";
import { PrefixFinder } from "./finders/prefix-finder.ts";
import { WordFinder } from "./finders/word-finder.ts";
import { fieldsOf, leavesOf, type Query, termsOf } from "./query.ts";

/** The entries that are filed under one anchor. An item must also reach one of an entry's `others`, if it has any. */
type Shelf<Entry> = { entry: Entry; others: Shelf<Entry>[] }[];

/** Looking for a second anchor saves time only if few items have it. */
const DEAREST_SECOND = 12;

/** Finds the few queries that an item could match, in time that depends on the item and not on how many there are. */
export class QueryIndex<Entry extends { query: Query }> {
  readonly #shelves = new Map<string, Shelf<Entry>>();
  readonly #words = new WordFinder<Shelf<Entry>>();
  readonly #prefixes = new PrefixFinder<Shelf<Entry>>();
  readonly #literals = new LiteralFinder<Shelf<Entry>>();
  readonly #links = new LiteralFinder<Shelf<Entry>>();
  readonly #patterns = new PatternFinder<Shelf<Entry>>();
  readonly #facts = new Map<Anchor["key"], Shelf<Entry>>();
  readonly #fields: Field[];

  /** `limitsOf` gives other choices for an entry, such as the facts `source`, which `candidates` is told of. */
  constructor(entries: Entry[], limitsOf: (entry: Entry) => Choice[] = () => []) {
    const terms = entries.flatMap(({ query }) => termsOf(query)).flatMap(leavesOf);
    const shares = new Map<Anchor["key"], number>();
    for (const { anchors } of terms.flatMap(choicesOf)) {
      for (const { key } of anchors) shares.set(key, (shares.get(key) ?? 0) + 1);
    }
    const shelvesOf = ({ anchors }: Choice) => [...new Set(anchors.map((anchor) => this.#shelfOf(anchor)))];
    for (const entry of entries) {
      const [first = ALWAYS, second] = cheapestFirst([...choose(entry.query, shares), ...limitsOf(entry)]);
      const others = second && second.cost < DEAREST_SECOND ? shelvesOf(second) : [];
      for (const shelf of shelvesOf(first)) shelf.push({ entry, others });
    }
    this.#fields = [...new Set(terms.flatMap((term) => (term.kind === "fact" ? [] : fieldsOf(term.field))))];
  }

  #shelfOf(anchor: Anchor): Shelf<Entry> {
    const name = `${anchor.kind} ${anchor.key}`;
    const known = this.#shelves.get(name);
    if (known) return known;
    const shelf: Shelf<Entry> = [];
    this.#shelves.set(name, shelf);
    if (anchor.kind === "word") this.#words.add(anchor.key, shelf);
    else if (anchor.kind === "pair") this.#words.addPair(anchor.words, shelf);
    else if (anchor.kind === "prefix") this.#prefixes.add(anchor.key, shelf);
    else if (anchor.kind === "forms") this.#prefixes.addForms(anchor.inflected, shelf);
    else if (anchor.kind === "literal") this.#literals.add(anchor.key, shelf);
    else if (anchor.kind === "link") this.#links.add(anchor.key, shelf);
    else if (anchor.kind === "pattern") this.#patterns.add(anchor.pattern, shelf);
    else this.#facts.set(anchor.key, shelf);
    return shelf;
  }

  #shelvesOfFacts({ tags, language }: Document, sourceId: number): Shelf<Entry>[] {
    if (this.#facts.size === 0) return [];
    const anchors = [
      ...ALWAYS.anchors,
      factAnchor("source", sourceId),
      ...tags.map((tag) => factAnchor("tag", tag.toLowerCase())),
      ...languageCodesOf(language).map((code) => factAnchor("language", code)),
    ];
    const shelves = [];
    for (const { key } of anchors) {
      const shelf = this.#facts.get(key);
      if (shelf) shelves.push(shelf);
    }
    return shelves;
  }

  /** Every entry whose query matches, and a few whose query does not. */
  candidates(document: Document, sourceId = 0): Set<Entry> {
    const reached = new Set(this.#shelvesOfFacts(document, sourceId));
    for (const field of this.#fields) {
      const tokens = document.tokens(field);
      this.#words.find(tokens, reached);
      this.#prefixes.find(tokens, reached);
      this.#literals.find(tokens.text, reached);
      this.#patterns.find(tokens.text, reached);
    }
    this.#links.find(document.url, reached);
    const found = new Set<Entry>();
    for (const shelf of reached) {
      for (const { entry, others } of shelf)
        if (others.length === 0 || others.some((other) => reached.has(other))) found.add(entry);
    }
    return found;
  }
}
