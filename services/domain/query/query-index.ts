import { append } from "../keyed-lists.ts";
import { type Anchor, type Choice, cheapest, choicesOf, choose, factAnchor } from "./anchors.ts";
import type { Document, Field } from "./document.ts";
import { languageCodesOf } from "./facts.ts";
import { addAll } from "./finders/bit-filter.ts";
import { LiteralFinder } from "./finders/literal-finder.ts";
import { PatternFinder } from "./finders/pattern-finder.ts";
import { PrefixFinder } from "./finders/prefix-finder.ts";
import { WordFinder } from "./finders/word-finder.ts";
import { fieldsOf, leavesOf, type Query, termsOf } from "./query.ts";

const ANYTHING = factAnchor("anything", "").key;

/** Finds the few queries that an item could match, in time that depends on the item and not on how many there are. */
export class QueryIndex<Entry extends { query: Query }> {
  readonly #words = new WordFinder<Entry>();
  readonly #prefixes = new PrefixFinder<Entry>();
  readonly #literals = new LiteralFinder<Entry>();
  readonly #links = new LiteralFinder<Entry>();
  readonly #patterns = new PatternFinder<Entry>();
  readonly #facts = new Map<Anchor["key"], Entry[]>();
  readonly #fields: Field[];

  /** `limitsOf` gives other anchors that would do for an entry. `candidates` must be told of an item's. */
  constructor(entries: Entry[], limitsOf: (entry: Entry) => Choice[] = () => []) {
    const terms = entries.flatMap(({ query }) => termsOf(query)).flatMap(leavesOf);
    const shares = new Map<Anchor["key"], number>();
    for (const { anchors } of terms.flatMap(choicesOf)) {
      for (const { key } of anchors) shares.set(key, (shares.get(key) ?? 0) + 1);
    }
    for (const entry of entries) {
      for (const anchor of cheapest([choose(entry.query, shares), ...limitsOf(entry)]).anchors)
        this.#file(anchor, entry);
    }
    this.#fields = [...new Set(terms.flatMap((term) => (term.kind === "fact" ? [] : fieldsOf(term.field))))];
  }

  #file(anchor: Anchor, entry: Entry): void {
    if (anchor.kind === "words") this.#words.add(anchor.key, entry);
    else if (anchor.kind === "prefix") this.#prefixes.add(anchor.key, entry);
    else if (anchor.kind === "literal") this.#literals.add(anchor.key, entry);
    else if (anchor.kind === "link") this.#links.add(anchor.key, entry);
    else if (anchor.kind === "pattern") this.#patterns.add(anchor.pattern, entry);
    else if (anchor.kind === "forms")
      for (const root of anchor.inflected.roots) this.#prefixes.add(root, entry, anchor.inflected);
    else append(this.#facts, anchor.key, entry);
  }

  /** Every entry whose query matches, and a few whose query does not. */
  candidates(document: Document, own: () => Anchor[] = () => []): Set<Entry> {
    const found = new Set<Entry>();
    for (const field of this.#fields) {
      const tokens = document.tokens(field);
      this.#words.find(tokens, found);
      this.#prefixes.find(tokens, found);
      this.#literals.find(tokens.text, found);
      this.#patterns.find(tokens.text, found);
    }
    this.#links.find(document.url, found);
    if (this.#facts.size === 0) return found;
    addAll(found, this.#facts.get(ANYTHING));
    const tags = document.tags.map((tag) => factAnchor("tag", tag.toLowerCase()));
    const languages = languageCodesOf(document.language).map((code) => factAnchor("language", code));
    for (const { key } of [...tags, ...languages, ...own()]) addAll(found, this.#facts.get(key));
    return found;
  }
}
