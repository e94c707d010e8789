import { append } from "../keyed-lists.ts";
import type { Rule, RuleMatch } from "../rules/rule.ts";
import type { StoredMatch } from "../rules/stored-match.ts";
import { type EarlierItems, MOST_COMPARED } from "./earlier-items.ts";
import { decide, type HeldReason, type MatchedChange, type Told } from "./verdict.ts";

/** An alert, raised or held back. */
export interface LedgerEntry extends Told {
  /** Null until it is stored. */
  id: number | null;
  isEdit: boolean;
  heldReason: HeldReason | null;
  sameAsItemId: number | null;
}

const listed = ({ rule, words, sentence }: RuleMatch): StoredMatch => ({
  rule_id: rule.id,
  name: rule.name,
  words,
  sentence,
});

/** One tenant's alerts that bear on a batch of changes, and what the batch adds to them. */
export class Ledger {
  /** The new and the amended entries, each with the rules whose channels are still to get it. */
  readonly changed = new Map<LedgerEntry, Rule[]>();
  readonly #byItem = new Map<number, LedgerEntry[]>();
  readonly #raisedByPage = new Map<string | null, LedgerEntry[]>();
  readonly #earlierItems: EarlierItems;

  /** `stored` is in order of age. */
  constructor(stored: LedgerEntry[], earlierItems: EarlierItems) {
    this.#earlierItems = earlierItems;
    for (const entry of stored) this.#file(entry);
  }

  /** Returns the change's entry, if it makes one. A change that was entered before makes none. */
  enter(change: MatchedChange): LedgerEntry | null {
    const { profile, matched, past } = change;
    const own = this.#byItem.get(profile.itemId) ?? [];
    if (own.some((earlier) => earlier.profile.revision >= profile.revision)) return null;
    const isEdit = profile.revision > 1;
    const predecessor = isEdit ? undefined : past[0];
    const atPage = (this.#raisedByPage.get(profile.page) ?? []).slice(-MOST_COMPARED);
    const others = atPage.map((entry) => entry.profile).filter(({ itemId }) => itemId !== profile.itemId);
    const same = new Set(this.#earlierItems.twinsAmong(profile, others, predecessor));
    const twins = atPage.filter((entry) => same.has(entry.profile));
    const verdict = decide(change, own, twins);
    if (verdict.action === "ignore") return null;

    const heldReason = verdict.action === "hold" ? verdict.reason : null;
    const causes = new Map(verdict.action === "raise" ? verdict.causes.map((cause) => [cause.rule, cause]) : []);
    const first = heldReason === "duplicate" ? twins[0] : undefined;
    if (first) this.#addRules(first, twins, matched);
    const sameAsItemId = (first?.profile ?? predecessor)?.itemId ?? null;
    const matches = matched.map((match) => listed(causes.get(match.rule) ?? match));
    const added = { id: null, profile, matches, isEdit, heldReason, sameAsItemId };
    this.changed.set(added, [...causes.keys()]);
    this.#file(added);
    return added;
  }

  /** A rule that only a copy matches joins the article's first alert, which then goes to that rule's channels too. */
  #addRules(first: LedgerEntry, twins: LedgerEntry[], matched: RuleMatch[]): void {
    const told = new Set(twins.flatMap(({ matches }) => matches.map(({ rule_id }) => rule_id)));
    const untold = matched.filter(({ rule }) => !told.has(rule.id));
    if (untold.length === 0) return;
    first.matches = [...first.matches, ...untold.map(listed)];
    this.changed.set(first, [...(this.changed.get(first) ?? []), ...untold.map(({ rule }) => rule)]);
  }

  #file(entry: LedgerEntry): void {
    append(this.#byItem, entry.profile.itemId, entry);
    if (entry.heldReason === null && entry.profile.page !== null) append(this.#raisedByPage, entry.profile.page, entry);
  }
}
