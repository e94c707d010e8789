import type { Match, Origin } from "../../../schemas/records.ts";
import { HELD_REASONS, type HeldReason } from "../alerts/verdict.ts";
import type { Document } from "../query/document.ts";
import { wordsFound } from "../query/evidence.ts";
import { matchedTerms, matches } from "../query/match.ts";
import { queryOf } from "../query/parse.ts";
import { type Query, termsOf } from "../query/query.ts";
import { isInScope, type Placement, type Rule } from "./rule.ts";

/** From the most telling to the least. */
export const OUTCOMES = [
  "alerted",
  ...HELD_REASONS,
  "backlog",
  "replay",
  "rule_is_newer",
  "not_recorded",
  "paused",
  "out_of_scope",
  "excluded",
  "no_match",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface ItemHistory {
  document: Document;
  placement: Placement;
  /** The change that first stored the item. */
  arrival: { seq: number; origin: Origin };
  /** Oldest first. */
  alerts: { id: number; matches: Match[]; held_reason: HeldReason | null; same_as_item_id: number | null }[];
}

export interface Explanation {
  outcome: Outcome;
  reason: string;
  words: string[];
}

function explainAlert({ id, held_reason, same_as_item_id }: ItemHistory["alerts"][number]): Omit<Explanation, "words"> {
  if (held_reason === null) return { outcome: "alerted", reason: `It raised alert ${id}.` };
  const cause = {
    duplicate: `item ${same_as_item_id} had already raised an alert for the same article`,
    renamed: `it is item ${same_as_item_id} under a new id`,
    old: "it was published long before it arrived",
  }[held_reason];
  return { outcome: held_reason, reason: `It was held back as alert ${id}, because ${cause}.` };
}

const SHOWN_TERMS = 10;

function explainMiss(query: Query, document: Document): Explanation {
  const withoutExclusions = (part: Query): boolean => {
    if (part.type === "term") return matches(part, document);
    if (part.type === "not") return true;
    return part.type === "and" ? part.parts.every(withoutExclusions) : part.parts.some(withoutExclusions);
  };
  const words = wordsFound(termsOf(query), document);
  const unwanted = wordsFound(termsOf(query, false), document);
  if (unwanted.length > 0 && withoutExclusions(query)) {
    return { outcome: "excluded", reason: `The rule excludes ${unwanted.join(", ")}, which the item has.`, words };
  }
  const lacking = termsOf(query).filter((term) => !matches(term, document));
  const labels = lacking.slice(0, SHOWN_TERMS).map(({ label }) => label);
  const more = lacking.length > SHOWN_TERMS ? ` and ${lacking.length - SHOWN_TERMS} more` : "";
  return { outcome: "no_match", reason: `The item lacks ${labels.join(", ")}${more}.`, words };
}

function explainSilence(rule: Rule, { placement, arrival }: ItemHistory): Omit<Explanation, "words"> {
  const because = (outcome: Outcome, cause: string) => ({ outcome, reason: `The words match, but ${cause}.` });
  if (!isInScope(rule, placement)) return because("out_of_scope", "the rule is limited to other sources or kinds");
  if (!rule.is_active) return because("paused", "the rule is paused");
  if (arrival.origin === "backlog") return because("backlog", "the item was already in its feed when that was added");
  if (arrival.origin === "replay") return because("replay", "the item came from a replay");
  if (arrival.seq <= rule.after_seq)
    return because("rule_is_newer", "the item arrived before the rule was made or resumed");
  return because(
    "not_recorded",
    "the matcher has yet to reach the item, or the rule or the source's tags have changed since",
  );
}

/** Why the item did or did not alert for the rule. What is on record counts first, then the rule as it is now. */
export function explain(rule: Rule, history: ItemHistory): Explanation {
  const recorded = history.alerts.flatMap((alert) =>
    alert.matches.filter(({ rule_id }) => rule_id === rule.id).map(({ words }) => ({ ...explainAlert(alert), words })),
  );
  const told = recorded.find(({ outcome }) => outcome === "alerted") ?? recorded[0];
  if (told) return told;
  const query = queryOf(rule);
  const terms = matchedTerms(query, history.document);
  if (terms.length === 0) return explainMiss(query, history.document);
  return { ...explainSilence(rule, history), words: wordsFound(terms, history.document) };
}

/** The item's fate in a sentence, from the explanations of the rules in order of OUTCOMES. */
export function summarize({ alerts }: ItemHistory, [best]: Explanation[]): Omit<Explanation, "words"> {
  const recorded = alerts.find(({ held_reason }) => held_reason === null) ?? alerts[0];
  if (recorded) return explainAlert(recorded);
  if (!best) return { outcome: "no_match", reason: "There are no rules." };
  return { outcome: best.outcome, reason: best.outcome === "no_match" ? "No rule matches it." : best.reason };
}
