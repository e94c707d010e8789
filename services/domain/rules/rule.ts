import type { Kind } from "../../../schemas/item.ts";
import type { Evidence } from "../query/evidence.ts";
import type { Wording } from "../query/parse.ts";
import type { Query } from "../query/query.ts";
import { hasTag } from "../tags/tags.ts";

/** An empty list sets no limit. A source is within the limits if it is named or has one of the tags. */
export interface Scope {
  source_ids: number[];
  tags: string[];
  kinds: Kind[];
}

/** What a rule alerts on once: an article as its link tells it, an article with its copies, or a story. */
export const ONCE_PER = ["link", "article", "story"] as const;
export type OncePer = (typeof ONCE_PER)[number];

export interface RuleSettings extends Wording, Scope {
  name: string;
  /** Empty for every channel. */
  channel_ids: number[];
  once_per: OncePer;
  alert_on_edits: boolean;
  /** Whom its messages ring on Slack and Discord. */
  mentions: string[];
  breaks_quiet: boolean;
  is_active: boolean;
}

export interface Rule extends RuleSettings {
  id: number;
  /** The rule applies to changes numbered above this. */
  after_seq: number;
  created_at: Date;
  updated_at: Date;
}

/** What a scope is tested against. */
export interface Placement {
  sourceId: number;
  tags: string[];
  kind: Kind;
}

export function coversSource({ source_ids, tags }: Omit<Scope, "kinds">, sourceId: number, ownTags: string[]): boolean {
  if (source_ids.length + tags.length === 0 || source_ids.includes(sourceId)) return true;
  return tags.some((tag) => hasTag(ownTags, tag));
}

export function isInScope(scope: Scope, { sourceId, tags, kind }: Placement): boolean {
  return (scope.kinds.length === 0 || scope.kinds.includes(kind)) && coversSource(scope, sourceId, tags);
}

export interface RuleMatch extends Evidence {
  rule: Rule;
  query: Query;
}

/** Where the alert of these rules goes: null for every channel. */
export function channelsOf(rules: Pick<Rule, "channel_ids">[]): number[] | null {
  if (rules.some(({ channel_ids }) => channel_ids.length === 0)) return null;
  return [...new Set(rules.flatMap(({ channel_ids }) => channel_ids))];
}
