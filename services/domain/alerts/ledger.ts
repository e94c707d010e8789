import { append } from "../keyed-lists.ts";
import type { Rule, RuleMatch } from "../rules/rule.ts";
import type { StoredMatch } from "../rules/stored-match.ts";
import { type EarlierItems, MOST_COMPARED } from "./earlier-items.ts";
import { pagesOf } from "./item-profile.ts";
import { isRepeat, type Kinship, type Raised, RaisedAlerts, type Withheld } from "./repeats.ts";
import { decide, type HeldReason, type MatchedChange, type Told } from "./verdict.ts";

/** An alert, raised or held back. */
export interface LedgerEntry extends Told {
  /** Null until it is stored. */
  id: number | null;
  isEdit: boolean;
  heldReason: HeldReason | null;
  sameAsItemId: number | null;
  /** If it is raised for other rules, these are not among its matches. */
  withheld: Withheld[] | null;
}

/** Matches, by whether their rules' `once_per` lets them alert. */
interface Sifted {
  news: RuleMatch[];
  withheld: Withheld[];
}

const NO_KIN: Kinship = { signature: [], wording: null, storyId: null, candidates: [] };

const listed = ({ rule, words, sentence }: RuleMatch): StoredMatch => ({
  rule_id: rule.id,
  name: rule.name,
  words,
  sentence,
});

const asRaised = ({ profile: { itemId, stamp }, matches }: Told): Raised => ({ itemId, stamp, matches });

/** Whether it bears on other items at its pages: it was raised, or held only by `once_per`. */
export const isFiledByPage = ({ heldReason }: LedgerEntry) => heldReason === null || isRepeat(heldReason);

function untoldAmong(matched: RuleMatch[], entries: LedgerEntry[]): RuleMatch[] {
  const told = entries.flatMap(({ matches, withheld }) => [...matches, ...(withheld ?? [])]);
  const ids = new Set(told.map(({ rule_id }) => rule_id));
  return matched.filter(({ rule }) => !ids.has(rule.id));
}

/** One tenant's alerts that bear on a batch of changes, and what the batch adds to them. */
export class Ledger {
  /** The new and the amended entries, each with the rules whose channels are still to get it. */
  readonly changed = new Map<LedgerEntry, Rule[]>();
  /** The entries that the batch has raised, with their texts' signatures. */
  readonly raised = new Map<LedgerEntry, number[]>();
  readonly #byItem = new Map<number, LedgerEntry[]>();
  readonly #byPage = new Map<string, LedgerEntry[]>();
  readonly #earlierItems: EarlierItems;
  readonly #raisedAlerts: RaisedAlerts;

  /** `stored` is in order of age. */
  constructor(stored: LedgerEntry[], earlierItems: EarlierItems, raisedAlerts = new RaisedAlerts()) {
    this.#earlierItems = earlierItems;
    this.#raisedAlerts = raisedAlerts;
    for (const entry of stored) this.#file(entry);
  }

  /**
   * Returns the change's entry, if it makes or raises one. A change that has one makes no other, but rules that it has
   * come to match since, as when its page was read late, join that one.
   */
  enter(change: MatchedChange, kinship = NO_KIN): LedgerEntry | null {
    const { profile, past } = change;
    const all = this.#byItem.get(profile.itemId) ?? [];
    const own = all.filter((earlier) => earlier.profile.revision < profile.revision);
    const entered = all.filter((entry) => !own.includes(entry));
    const matched = untoldAmong(change.matched, entered);
    if (matched.length === 0) return null;
    const isEdit = profile.revision > 1;
    const predecessor = isEdit ? undefined : past[0];
    const twins = this.#twinsOf(change, predecessor, ({ heldReason }) => heldReason === null);
    const verdict = decide({ ...change, matched }, own, twins);
    if (verdict.action === "ignore") return null;

    const heldTwins = this.#twinsOf(change, predecessor, ({ heldReason }) => heldReason !== null);
    const sift = this.#sieve(kinship, own, heldTwins);
    const first = verdict.action === "hold" && verdict.reason === "duplicate" ? twins[0] : undefined;
    if (first) this.#join(first, sift(untoldAmong(matched, twins)), kinship);
    const causes = new Map(verdict.action === "raise" ? verdict.causes.map((cause) => [cause.rule, cause]) : []);
    const sifted = sift([...causes.values()]);
    const earlier = entered[0];
    if (earlier) {
      const wasHeld = earlier.heldReason !== null;
      if (wasHeld && !(isRepeat(earlier.heldReason) && verdict.action === "raise"))
        this.#list(earlier, matched.map(listed));
      else this.#join(earlier, sifted, kinship);
      return wasHeld && earlier.heldReason === null ? earlier : null;
    }

    const heldReason = verdict.action === "hold" ? verdict.reason : (sifted.withheld[0]?.reason ?? null);
    const sameAsItemId = (first?.profile ?? predecessor)?.itemId ?? null;
    const added: LedgerEntry = { id: null, profile, matches: [], isEdit, heldReason, sameAsItemId, withheld: null };
    this.#join(added, sifted, kinship);
    // It also lists the rules that it is no news to.
    this.#list(added, untoldAmong(matched, [added]).map(listed));
    this.#file(added);
    return added;
  }

  #twinsOf(
    { profile }: MatchedChange,
    predecessor: Told["profile"] | undefined,
    test: (entry: LedgerEntry) => boolean,
  ) {
    const atPage = [...new Set(pagesOf(profile).flatMap((page) => this.#byPage.get(page) ?? []))]
      .filter(test)
      .slice(-MOST_COMPARED);
    const others = atPage.map((entry) => entry.profile).filter(({ itemId }) => itemId !== profile.itemId);
    const same = new Set(this.#earlierItems.twinsAmong(profile, others, predecessor));
    return atPage.filter((entry) => same.has(entry.profile));
  }

  #sieve(kinship: Kinship, own: LedgerEntry[], heldTwins: LedgerEntry[]): (matches: RuleMatch[]) => Sifted {
    const repeatOf = this.#raisedAlerts.testFor(
      kinship,
      own.filter(({ heldReason }) => heldReason === null).map(asRaised),
      heldTwins.flatMap(({ withheld }) => withheld ?? []),
    );
    return (matches) => {
      const sifted: Sifted = { news: [], withheld: [] };
      for (const match of matches) {
        const repeat = repeatOf(match);
        if (repeat) sifted.withheld.push({ ...listed(match), ...repeat });
        else sifted.news.push(match);
      }
      return sifted;
    };
  }

  /** Adds rules to an entry that is raised, or held only by `once_per`. It goes to the channels of those that it is news to. */
  #join(entry: LedgerEntry, { news, withheld }: Sifted, kinship: Kinship): void {
    if (withheld[0]) {
      if (!entry.withheld) entry.sameAsItemId = withheld[0].same_as_item_id;
      entry.withheld = [...(entry.withheld ?? []), ...withheld];
      this.#list(entry, entry.heldReason ? withheld.map(({ reason, same_as_item_id, ...match }) => match) : []);
    }
    if (news.length === 0) return;
    if (entry.heldReason !== null || entry.matches.length === 0) {
      Object.assign(entry, { heldReason: null, matches: [] });
      this.raised.set(entry, kinship.signature);
    }
    const matches = news.map(listed);
    this.#list(entry, matches);
    this.changed.get(entry)?.push(...news.map(({ rule }) => rule));
    this.#raisedAlerts.add({ ...asRaised(entry), matches }, kinship);
  }

  #list(entry: LedgerEntry, matches: StoredMatch[]): void {
    const all = [...entry.matches, ...matches];
    // What is stored may have been sent, and keeps its order.
    entry.matches = entry.id === null ? all.sort((a, b) => a.rule_id - b.rule_id) : all;
    if (!this.changed.has(entry)) this.changed.set(entry, []);
  }

  #file(entry: LedgerEntry): void {
    const { profile } = entry;
    append(this.#byItem, profile.itemId, entry);
    if (isFiledByPage(entry)) for (const page of pagesOf(profile)) append(this.#byPage, page, entry);
  }
}
