import { Document, type Searchable, textOf } from "../query/document.ts";
import { matches } from "../query/match.ts";
import type { RuleMatch } from "../rules/rule.ts";

export const HELD_REASONS = ["duplicate", "renamed", "old"] as const;
export type HeldReason = (typeof HELD_REASONS)[number];

/** What is known about a live change that matched some rules. */
export interface Circumstances {
  entry: Searchable;
  matched: RuleMatch[];
  /** The item's last revision before this one, or else the item that it was under an earlier id. */
  previous: Searchable | null;
  isEdit: boolean;
  /** The rules that this item's earlier revisions are recorded as matching. */
  ownRuleIds: number[];
  /** The rules of the alert that another item raised for this article; null if none did. */
  twinRuleIds: number[] | null;
  /** The rules that have been told of this very edit, as another feed had it first. */
  editRuleIds: number[];
  isOld: boolean;
}

export type Verdict =
  | { action: "ignore" }
  /** `causes` are the rules that are news, whose channels get the alert. */
  | { action: "raise"; causes: RuleMatch[] }
  | { action: "hold"; reason: HeldReason };

const readsDifferently = (a: Searchable, b: Searchable) =>
  textOf(a, "title") !== textOf(b, "title") || textOf(a, "text") !== textOf(b, "text");

export function decide(circumstances: Circumstances): Verdict {
  const { entry, matched, previous, isEdit, ownRuleIds, twinRuleIds, editRuleIds, isOld } = circumstances;
  const before = previous && new Document(previous);
  const fresh = matched.filter(
    ({ rule, query }) => !ownRuleIds.includes(rule.id) && !(before && matches(query, before)),
  );
  const untold = fresh.filter(({ rule }) => !twinRuleIds?.includes(rule.id));
  // A site that moves often rewords its whole archive, and that is no edit to follow.
  const isReworded = previous && (isEdit || !isOld) && readsDifferently(previous, entry);
  const following = isReworded ? matched.filter(({ rule }) => rule.alert_on_edits) : [];
  const waiting = following.filter(({ rule }) => !editRuleIds.includes(rule.id));

  if (waiting.length > 0) return { action: "raise", causes: [...new Set([...waiting, ...untold])] };
  if (isEdit && fresh.length + following.length === 0) return { action: "ignore" };
  if (twinRuleIds && (!isEdit || untold.length === 0)) return { action: "hold", reason: "duplicate" };
  if (fresh.length === 0) return { action: "hold", reason: "renamed" };
  return isOld ? { action: "hold", reason: "old" } : { action: "raise", causes: untold };
}

/**
 * An item is old if it was published well before its source was last seen to bring anything. Measuring from then, and
 * not from now, lets through all that was published while freshet was not running.
 */
export const isOld = (published: number | null, lastArrival: number, maxAgeMs: number): boolean =>
  published !== null && published < lastArrival - maxAgeMs;
