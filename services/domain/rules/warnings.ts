import { tagsOfRule } from "../tags/rules.ts";
import type { RuleSettings } from "./rule.ts";

/** The sources that there are, and their tags in lower case. */
export interface Existing {
  sourceIds: Set<number>;
  tags: Set<string>;
}

export const existingOf = (sources: Map<number, string[]>): Existing => ({
  sourceIds: new Set(sources.keys()),
  tags: new Set([...sources.values()].flat().map((tag) => tag.toLowerCase())),
});

export function tagWarnings(tags: string[], existing: Existing): string[] {
  return [...new Set(tags)]
    .filter((tag) => !existing.tags.has(tag.toLowerCase()))
    .map((tag) => `No source has the tag "${tag}".`);
}

export const dependsOnSources = (rule: RuleSettings): boolean => rule.source_ids.length + tagsOfRule(rule).length > 0;

/** False if the rule is limited to sources or tags, and none of them is there. */
export const coversAny = ({ source_ids, tags }: RuleSettings, existing: Existing): boolean =>
  source_ids.length + tags.length === 0 ||
  source_ids.some((id) => existing.sourceIds.has(id)) ||
  tags.some((tag) => existing.tags.has(tag.toLowerCase()));

/** What keeps a rule from alerting as it was meant to. It is no reason to refuse one: its sources may be yet to come. */
export function warningsOf(rule: RuleSettings, existing: Existing): string[] {
  const gone = rule.source_ids.filter((id) => !existing.sourceIds.has(id));
  const warnings = tagWarnings(tagsOfRule(rule), existing);
  if (gone.length > 0)
    warnings.push(gone.length > 1 ? `Sources ${gone.join(", ")} are gone.` : `Source ${gone[0]} is gone.`);
  return coversAny(rule, existing) ? warnings : [...warnings, "The rule covers no source, so it cannot alert."];
}
