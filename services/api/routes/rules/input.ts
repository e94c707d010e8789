import { z } from "zod";
import { findChannelIds } from "../../../../db/channels/channels.ts";
import type { Queryable } from "../../../../db/database.ts";
import { sourcesAmong } from "../../../../db/search/items.ts";
import { MOST_MENTIONS, mention } from "../../../domain/channels/mentions.ts";
import { QUERY_LIMITS } from "../../../domain/query/query.ts";
import { ONCE_PER, type RuleSettings } from "../../../domain/rules/rule.ts";
import { reworded } from "../../../domain/rules/wording.ts";
import { faultyField } from "../../problem.ts";
import { storableString } from "../../shapes.ts";
import { kind } from "../items/shapes.ts";
import { readQuery } from "../search/query.ts";

const text = storableString.trim();
const texts = z
  .array(text)
  .max(QUERY_LIMITS.terms)
  .overwrite((list) => [...new Set(list.filter(Boolean))]);

export const ruleChanges = z
  .strictObject({
    name: text.min(1).max(200),
    query: text.nullable().describe("In place of include_keywords."),
    include_keywords: texts.describe("Words and phrases, any of which makes a match."),
    exclude_keywords: texts.describe("Words and phrases, any of which rules a match out."),
    match_all: z.boolean().describe("Match every item of its sources. A query may then only rule items out."),
    word_forms: z.boolean().describe("Match plurals and inflections too, and wifi with Wi-Fi."),
    source_ids: z.array(z.int()).max(10_000).describe("Only these sources, and those with one of the tags."),
    tags: texts,
    kinds: z.array(kind).max(100),
    channel_ids: z
      .array(z.union([z.int(), text]))
      .max(100)
      .describe("Ids or names. A rule that names none goes to all."),
    once_per: z
      .enum(ONCE_PER)
      .describe("One alert for each link, for each article with its copies (the default), or for each story."),
    alert_on_edits: z.boolean().describe("Alert again whenever a matching item's title or text changes."),
    mentions: z
      .array(mention)
      .max(MOST_MENTIONS)
      .overwrite((list) => [...new Set(list)])
      .describe("Whom its messages ring: @here, @everyone, Slack's @U… and @S…, or Discord's @NUMBER and @&NUMBER."),
    breaks_quiet: z.boolean().describe("Send its alerts during a channel's quiet hours too."),
    is_active: z.boolean(),
  })
  .partial();

export type RuleChanges = z.infer<typeof ruleChanges>;

export const BLANK_RULE: RuleSettings = {
  name: "",
  query: null,
  include_keywords: [],
  exclude_keywords: [],
  match_all: false,
  word_forms: false,
  source_ids: [],
  tags: [],
  kinds: [],
  channel_ids: [],
  once_per: "article",
  alert_on_edits: false,
  mentions: [],
  breaks_quiet: false,
  is_active: true,
};

async function checkSources(db: Queryable, tenantId: string, ids: number[]): Promise<void> {
  const known = new Set(await sourcesAmong(db, tenantId, ids, []));
  const unknown = ids.find((id) => !known.has(id));
  if (unknown !== undefined) throw faultyField("source_ids", `There is no source ${unknown}`);
}

async function channelIdsOf(db: Queryable, tenantId: string, references: (number | string)[]): Promise<number[]> {
  const known = await findChannelIds(db, tenantId, references);
  const unknown = references.find((reference) => !known.has(reference));
  if (unknown !== undefined) throw faultyField("channel_ids", `There is no channel ${unknown}`);
  return [...new Set(known.values())];
}

/** The settings that the changes give, checked. */
export async function applyChanges(
  db: Queryable,
  tenantId: string,
  base: RuleSettings,
  changes: RuleChanges,
): Promise<RuleSettings> {
  const { channel_ids: channels, ...plain } = changes;
  const wording = readQuery("query", changes.query ?? base.query, () => reworded(base, changes));
  const settings: RuleSettings = { ...base, ...plain, ...wording };
  // A source that has gone since it was named must not keep the rule from being saved.
  const named = new Set(base.source_ids);
  const added = changes.source_ids?.filter((id) => !named.has(id));
  if (added?.length) await checkSources(db, tenantId, added);
  if (channels) settings.channel_ids = await channelIdsOf(db, tenantId, channels);
  return settings;
}
