import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { holdQuotas, readUsage } from "../../../../db/quotas/quotas.ts";
import { findRule, listRules, updateRule } from "../../../../db/rules/rules.ts";
import { sourceTags } from "../../../../db/search/tags.ts";
import { listSourceSettings, lockSources, updateSources } from "../../../../db/sources/settings.ts";
import { cleanTags, MAX_TAG_LENGTH } from "../../../domain/sources/labels.ts";
import { ruleWithTagRenamed, tagsOfRule } from "../../../domain/tags/rules.ts";
import { countTags, foldTag, hasTag, type TagUse, withTagRenamed } from "../../../domain/tags/tags.ts";
import { pageOf } from "../../paging.ts";
import { Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { announceSourceChanges } from "../sources/changes.ts";

const tags = ["Sources"];

const tagUse = z
  .object({ name: z.string(), sources: z.int(), rules: z.int() })
  .meta({ id: "Tag", description: "A tag, and how many sources and rules use it." });

const tagName = z
  .string()
  .max(MAX_TAG_LENGTH)
  .overwrite((name) => cleanTags([name])[0] ?? "")
  .min(1);

const renaming = z.strictObject({
  from: tagName,
  to: tagName,
  merge: z.boolean().optional().describe("Needed if sources have the new name already."),
});

async function renameTag(tx: Queryable, tenantId: string, { from, to, merge }: z.infer<typeof renaming>) {
  const quotas = await holdQuotas(tx, tenantId);
  const before = await readUsage(tx, tenantId, ["rule_size"]);
  const everySource = await listSourceSettings(tx, tenantId);
  const ids = everySource.filter((source) => hasTag(source.tags, from)).map(({ id }) => id);
  const rules = (await listRules(tx, tenantId)).filter((rule) => hasTag(tagsOfRule(rule), from));
  if (ids.length + rules.length === 0) throw new Problem(404, `No source or rule has the tag "${from}".`);
  if (!merge && foldTag(from) !== foldTag(to) && everySource.some((source) => hasTag(source.tags, to))) {
    throw new Problem(409, `The tag "${to}" exists. Merge the two if rules with either should cover both.`);
  }
  await lockSources(tx, tenantId, ids);
  const sources = await listSourceSettings(tx, tenantId, ids);
  await updateSources(
    tx,
    sources.map(({ id, tags }) => ({
      id,
      changes: { tags: hasTag(tags, from) ? withTagRenamed(tags, from, to) : tags },
    })),
  );
  for (const { id } of rules) {
    const rule = await findRule(tx, tenantId, id, { lock: true });
    if (!rule) continue;
    const renamed = ruleWithTagRenamed(rule, from, to);
    if (!renamed)
      throw new Problem(409, `The query of the rule "${rule.name}" names the tag, and cannot hold this name.`);
    await updateRule(tx, tenantId, id, renamed);
  }
  await quotas.check(["rule_size"], before);
  return { name: to, sources: sources.length, rules: rules.length } satisfies TagUse;
}

export const tagRoutes: Routes = (app, context) => {
  const { db } = context;

  app.get(
    "/api/v1/tags",
    { schema: { tags, summary: "List the tags that sources and rules use", response: { 200: pageOf(tagUse) } } },
    async ({ caller: { tenantId } }) => {
      const [sources, rules] = await Promise.all([sourceTags(db, tenantId), listRules(db, tenantId)]);
      const data = countTags({ sources: [...sources.values()], rules: rules.map(tagsOfRule) });
      return { data, next_cursor: null };
    },
  );

  app.post(
    "/api/v1/tags/rename",
    { schema: { tags, summary: "Rename a tag on every source and rule", body: renaming, response: { 200: tagUse } } },
    async ({ body, caller }) => {
      const renamed = await db.transaction((tx) => renameTag(tx, caller.tenantId, body));
      announceSourceChanges(context);
      return renamed;
    },
  );
};
