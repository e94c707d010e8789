import { LRUCache } from "lru-cache";
import { type Choice, COSTS, factAnchor } from "../query/anchors.ts";
import type { Document } from "../query/document.ts";
import { evidenceOf } from "../query/evidence.ts";
import { matchedTerms } from "../query/match.ts";
import { queryOf } from "../query/parse.ts";
import { allTermsOf, leavesOf, type Query, type Term } from "../query/query.ts";
import { QueryIndex } from "../query/query-index.ts";
import { isInScope, type Placement, type Rule, type RuleMatch, type Scope } from "./rule.ts";

/** In words of a phrase, each of which takes some 150 bytes once it is read. */
function weightOfTerm(term: Term): number {
  if (term.kind === "pattern") return term.regex.programSize() + (term.literals ? 200 : 1000);
  return 3 + (term.kind === "phrase" ? term.words.length * (1 + 3 * term.spellings.length) : 0);
}

const weightOf = (query: Query) =>
  allTermsOf(query)
    .flatMap(leavesOf)
    .reduce((sum, term) => sum + weightOfTerm(term), 1);

/** A query takes thirty times the memory of its text, so only those that items have lately come close to are kept. */
const queries = new LRUCache<Rule, Query>({
  maxSize: 600_000,
  sizeCalculation: weightOf,
  memoMethod: (rule) => queryOf(rule),
});

/** A rule that has no word, as with match_all, is filed under its sources and tags. */
function anchorsOfScope({ source_ids, tags }: Scope): Choice[] {
  const anchors = [
    ...source_ids.map((id) => factAnchor("source", id)),
    ...tags.map((tag) => factAnchor("tag", tag.toLowerCase())),
  ];
  return anchors.length > 0 ? [{ anchors, cost: tags.length > 0 ? COSTS.tag : COSTS.source }] : [];
}

export function matchOf(rule: Rule, document: Document): RuleMatch | undefined {
  const terms = matchedTerms(queries.memo(rule), document);
  if (terms.length === 0) return undefined;
  return {
    rule,
    ...evidenceOf(terms, document),
    // A batch's matches must not keep every query in memory.
    get query() {
      return queries.memo(rule);
    },
  };
}

/** Rules that are ready to match. To make one in small steps, `add` each rule and then call `fileNext` until it is false. */
export class RuleSet {
  readonly rules: Rule[] = [];
  /** What it costs to make. */
  weight = 0;
  readonly #index = new QueryIndex<Rule>();
  readonly #unfiled: [Rule, Query][] = [];

  constructor(rules: Rule[] = []) {
    for (const rule of rules) this.add(rule);
    while (rules.length > 0 && this.fileNext());
  }

  add(rule: Rule): void {
    const query = queryOf(rule);
    this.#index.count(query);
    this.#unfiled.push([rule, query]);
    this.rules.push(rule);
    this.weight += weightOf(query) + rule.source_ids.length + rule.tags.length;
  }

  fileNext(): boolean {
    const [rule, query] = this.#unfiled.pop() ?? [];
    if (rule && query) this.#index.file(rule, query, anchorsOfScope(rule));
    else this.#index.seal();
    return rule !== undefined;
  }

  /** Every rule that matches, and a few that do not. The document must have its source's tags. */
  candidates(document: Document, placement: Placement, seq: number): Rule[] {
    const found = this.#index.candidates(document, placement.sourceId);
    return [...found].filter((rule) => seq > rule.after_seq && isInScope(rule, placement));
  }

  match(document: Document, placement: Placement, seq: number): RuleMatch[] {
    return this.candidates(document, placement, seq).flatMap((rule) => matchOf(rule, document) ?? []);
  }
}
