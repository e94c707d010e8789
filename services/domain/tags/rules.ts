import type { RuleSettings } from "../rules/rule.ts";
import { withTagRenamed } from "./tags.ts";

export const tagsOfRule = (rule: RuleSettings): string[] => rule.tags;

export function ruleWithTagRenamed<Rule extends RuleSettings>(rule: Rule, from: string, to: string): Rule {
  return { ...rule, tags: withTagRenamed(rule.tags, from, to) };
}
