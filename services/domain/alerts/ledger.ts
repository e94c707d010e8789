import type { Match } from "../../../schemas/records.ts";
import { append } from "../keyed-lists.ts";
import type { Searchable } from "../query/document.ts";
import type { Rule, RuleMatch } from "../rules/rule.ts";
import { type EarlierItems, MOST_COMPARED } from "./earlier-items.ts";
import { type ItemProfile, isSameArticle, isSharedLink } from "./item-profile.ts";
import { decide, type HeldReason } from "./verdict.ts";

/** An alert, raised or held back. */
export interface LedgerEntry {
  /** Null until it is stored. */
  id: number | null;
  profile: ItemProfile;
  matches: Match[];
  isEdit: boolean;
  heldReason: HeldReason | null;
  sameAsItemId: number | null;
}

export interface MatchedChange {
  entry: Searchable;
  profile: ItemProfile;
  matched: RuleMatch[];
  previous: Searchable | null;
  predecessor: ItemProfile | undefined;
  isOld: boolean;
}

const listed = ({ rule, words }: RuleMatch): Match => ({ rule_id: rule.id, name: rule.name, words });
const ruleIdsOf = (entries: LedgerEntry[]) => entries.flatMap(({ matches }) => matches.map(({ rule_id }) => rule_id));

/** Whether another feed's alert has brought this wording since the item's own last entry. */
const isSameEdit = ({ isEdit, profile: told }: LedgerEntry, { title, summary }: ItemProfile, last?: LedgerEntry) =>
  isEdit && told.stamp > (last?.profile.stamp ?? 0) && told.title === title && told.summary === summary;

/** One tenant's alerts that bear on a batch of changes, and what the batch adds to them. */
export class Ledger {
  /** The new and the amended entries, each with the rules whose channels are still to get it. */
  readonly changed = new Map<LedgerEntry, Rule[]>();
  readonly #byItem = new Map<number, LedgerEntry[]>();
  readonly #raisedByLink = new Map<string | null, LedgerEntry[]>();
  readonly #earlierItems: EarlierItems;

  /** `stored` is in order of age. */
  constructor(stored: LedgerEntry[], earlierItems: EarlierItems) {
    this.#earlierItems = earlierItems;
    for (const entry of stored) this.#file(entry);
  }

  /** Returns the change's entry, if it makes one. A change that was entered before makes none. */
  enter({ entry, profile, matched, previous, predecessor, isOld }: MatchedChange): LedgerEntry | null {
    const own = this.#byItem.get(profile.itemId) ?? [];
    if (own.some((earlier) => earlier.profile.revision >= profile.revision)) return null;
    const twins = this.#twinsOf(profile);
    const isEdit = profile.revision > 1;
    const twinRuleIds = twins.length > 0 ? ruleIdsOf(twins) : null;
    const editRuleIds = ruleIdsOf(twins.filter((twin) => isSameEdit(twin, profile, own.at(-1))));
    const ownRuleIds = ruleIdsOf(own);
    const verdict = decide({ entry, matched, previous, isEdit, isOld, twinRuleIds, editRuleIds, ownRuleIds });
    if (verdict.action === "ignore") return null;

    const heldReason = verdict.action === "hold" ? verdict.reason : null;
    const twin = heldReason === "duplicate" ? twins[0] : undefined;
    const untold = matched.filter(({ rule }) => !twinRuleIds?.includes(rule.id));
    if (twin && untold.length > 0) {
      twin.matches = [...twin.matches, ...untold.map(listed)];
      this.changed.set(twin, [...(this.changed.get(twin) ?? []), ...untold.map(({ rule }) => rule)]);
    }
    const sameAsItemId = (twin?.profile ?? predecessor)?.itemId ?? null;
    const added = { id: null, profile, matches: matched.map(listed), isEdit, heldReason, sameAsItemId };
    this.changed.set(added, verdict.action === "raise" ? verdict.causes.map(({ rule }) => rule) : []);
    this.#file(added);
    return added;
  }

  #file(entry: LedgerEntry): void {
    append(this.#byItem, entry.profile.itemId, entry);
    if (entry.heldReason === null && entry.profile.link !== null) append(this.#raisedByLink, entry.profile.link, entry);
  }

  /** The alerts that other items raised for this article. */
  #twinsOf(profile: ItemProfile): LedgerEntry[] {
    const others = (this.#raisedByLink.get(profile.link) ?? [])
      .slice(-MOST_COMPARED)
      .filter((entry) => entry.profile.itemId !== profile.itemId);
    if (others.length === 0) return [];
    const linkIsShared = isSharedLink([
      ...this.#earlierItems.atLinkOf(profile),
      ...others.map((entry) => entry.profile),
    ]);
    return others.filter((entry) => isSameArticle(profile, entry.profile, linkIsShared));
  }
}
