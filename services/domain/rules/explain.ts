import type { ArticleRecord, Match, Origin } from "../../../schemas/records.ts";
import type { ItemProfile } from "../alerts/item-profile.ts";
import type { Withheld } from "../alerts/repeats.ts";
import { decide, HELD_REASONS, type HeldReason } from "../alerts/verdict.ts";
import { causeOfBacklog, causeOfHolding } from "../alerts/wording.ts";
import type { Document } from "../query/document.ts";
import { evidenceOf, wordsFound } from "../query/evidence.ts";
import { matchedTerms, matches } from "../query/match.ts";
import { queryOf } from "../query/parse.ts";
import { type Query, termsOf } from "../query/query.ts";
import { isInScope, type Placement, type Rule } from "./rule.ts";

/** From the most telling to the least. */
export const OUTCOMES = [
  "alerted",
  ...HELD_REASONS,
  "not_recorded",
  "backlog",
  "replay",
  "rule_is_newer",
  "no_news",
  "paused",
  "out_of_scope",
  "excluded",
  "no_match",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

interface RecordedAlert {
  id: number;
  matches: Match[];
  held_reason: HeldReason | null;
  same_as_item_id: number | null;
  withheld: Withheld[];
}

/** One revision of an item, how it came, and its alert if it has one. */
export interface Revision {
  profile: ItemProfile;
  document: Document;
  placement: Placement;
  seq: number;
  origin: Origin;
  committedAt: Date;
  alert: RecordedAlert | undefined;
  /** Set if the item's page has been tried. `document` then has its article, and `withoutArticle` has not. */
  page?: (Pick<ArticleRecord, "origin" | "replay" | "message"> & { withoutArticle: Document }) | undefined;
  /** Its page is yet to be read, or will be tried again. */
  awaitsPage?: boolean;
}

export interface Explanation {
  outcome: Outcome;
  reason: string;
  words: string[];
}

function explainAlert({ id, held_reason, same_as_item_id }: RecordedAlert): Omit<Explanation, "words"> {
  if (held_reason === null) return { outcome: "alerted", reason: `It raised alert ${id}.` };
  const cause = causeOfHolding(held_reason, same_as_item_id);
  return { outcome: held_reason, reason: `It was held back as alert ${id}, because ${cause}.` };
}

function explainRecord(alert: RecordedAlert, ruleId: number): Explanation | undefined {
  const withheld = alert.withheld.find(({ rule_id }) => rule_id === ruleId);
  if (withheld) {
    const { reason: held_reason, same_as_item_id, words } = withheld;
    return { ...explainAlert({ ...alert, held_reason, same_as_item_id }), words };
  }
  const match = alert.matches.find(({ rule_id }) => rule_id === ruleId);
  return match && { ...explainAlert(alert), words: match.words };
}

const SHOWN_TERMS = 10;

function pageNote({ page, awaitsPage }: Partial<Revision> = {}): string {
  const state = awaitsPage
    ? "Its page is yet to be read, and may still match."
    : page?.message && "Its page gave no article.";
  return [state, page?.message].map((sentence) => (sentence ? ` ${sentence}` : "")).join("");
}

function explainMiss(query: Query, revision: Revision): Explanation {
  const { document } = revision;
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
  return { outcome: "no_match", reason: `The item lacks ${labels.join(", ")}${more}.${pageNote(revision)}`, words };
}

const NO_NEWS = {
  flip: "the edit went back to an earlier wording, with no new date",
  nothing_new: "the edit brought no word that the rule had not found in the item before",
};

function explainSilence(rule: Rule, query: Query, revision: Revision, earlier: Revision[]): Omit<Explanation, "words"> {
  const { profile, document, placement, origin, page } = revision;
  const because = (outcome: Outcome, cause: string) => ({ outcome, reason: `The words match, but ${cause}.` });
  const what = profile.revision > 1 ? "the edit" : "the item";
  if (!isInScope(rule, placement)) return because("out_of_scope", "the rule is limited to other sources or kinds");
  if (origin === "replay") return because("replay", `${what} came from a replay`);
  if (origin === "backlog") return because("backlog", causeOfBacklog(profile.revision));
  if (revision.seq <= rule.after_seq)
    return because("rule_is_newer", `${what} came before the rule was made or resumed`);
  if (!rule.is_active) return because("paused", "the rule is paused");
  if (page && !matches(query, page.withoutArticle)) {
    if (page.replay > 0) return because("replay", "only in the article, which came from a replay");
    if (page.origin === "backlog") return because("backlog", "only in the article, which a backfill read");
  }

  const matched = [{ rule, query, ...evidenceOf(matchedTerms(query, document), document) }];
  const past = earlier.map((one) => one.profile);
  const own = earlier.flatMap((one) => (one.alert ? { profile: one.profile, matches: one.alert.matches } : []));
  const verdict = decide(
    { profile, document, matched, past, before: earlier.at(-1)?.document ?? null, isOld: false },
    own,
    [],
  );
  if (verdict.action === "ignore") return because("no_news", NO_NEWS[verdict.reason]);
  if (revision.awaitsPage && !page) return because("not_recorded", "rules wait up to a minute for the item's page");
  const changed =
    rule.updated_at > revision.committedAt ? "the rule has been edited since" : "the source's tags have changed since";
  const waiting = rule.once_per === "story" ? " or is waiting for its story" : "";
  return because("not_recorded", `${changed}, or the matcher has yet to reach ${what}${waiting}`);
}

/** Why each revision did or did not alert for the rule. What is on record counts first, then the rule as it is now. */
export function explain(rule: Rule, revisions: Revision[]): RevisionExplanation[] {
  const query = queryOf(rule);
  function explainOne(revision: Revision, index: number): Explanation {
    const { alert, document } = revision;
    const recorded = alert && explainRecord(alert, rule.id);
    if (recorded) return recorded;
    const terms = matchedTerms(query, document);
    if (terms.length === 0) return explainMiss(query, revision);
    return { ...explainSilence(rule, query, revision, revisions.slice(0, index)), words: wordsFound(terms, document) };
  }
  return revisions.map((revision, index) => ({ revision: revision.profile.revision, ...explainOne(revision, index) }));
}

/** The rules that the revisions' alerts name and that are no more, each with what is on record for it. */
export function explainRemoved(revisions: Revision[], exists: (ruleId: number) => boolean) {
  return revisions.flatMap(({ alert, profile: { revision } }) => {
    if (!alert) return [];
    const named = new Map([...alert.matches, ...alert.withheld].map(({ rule_id, name }) => [rule_id, name]));
    return [...named].flatMap(([rule_id, name]) => {
      const recorded = !exists(rule_id) && explainRecord(alert, rule_id);
      return recorded ? { rule_id, name, revision, ...recorded } : [];
    });
  });
}

/** Says which revision is meant, lest what happened to an earlier one be taken for the fate of the last edit. */
export function placed<Told extends { revision: number; reason: string }>(told: Told, latest: number): Told {
  return told.revision === latest
    ? told
    : { ...told, reason: `Revision ${told.revision} of ${latest}: ${told.reason}` };
}

export type RevisionExplanation = Explanation & { revision: number };

export const byOutcome = (a: Explanation, b: Explanation) =>
  OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || b.words.length - a.words.length;

/** The fate of these revisions in a sentence. An alert counts though its rules have since been removed. */
export function summarize(
  revisions: Revision[],
  explanations: RevisionExplanation[],
): Omit<RevisionExplanation, "words"> {
  const alerts = revisions.flatMap(({ alert, profile }) => (alert ? { ...alert, revision: profile.revision } : []));
  const recorded = alerts.findLast(({ held_reason }) => held_reason === null) ?? alerts[0];
  if (recorded) return { revision: recorded.revision, ...explainAlert(recorded) };
  const revision = revisions.at(-1)?.profile.revision ?? 1;
  const [best] = explanations.toSorted(byOutcome);
  if (!best) return { revision, outcome: "no_match", reason: "There are no rules." };
  if (best.outcome !== "no_match") return best;
  return { revision, outcome: "no_match", reason: `No rule matches it.${pageNote(revisions[0])}` };
}
