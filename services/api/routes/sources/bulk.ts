import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { findSourceIds } from "../../../../db/sources/details.ts";
import { listSourceSettings, lockSources, type SetUpSource, updateSources } from "../../../../db/sources/settings.ts";
import { removeSources } from "../../../../db/sources/sources.ts";
import { SOURCE_CONDITIONS } from "../../../../db/sources/survey.ts";
import { siteOf } from "../../../domain/sources/address.ts";
import { Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { announceSourceChanges, applyEdits, assertFitsExternal, type Edit, tagsAfter } from "./changes.ts";
import { type SourceChanges, sourceChanges, sourceHealth, sourceState, sourceType, TAGS as tags } from "./shapes.ts";

const MOST_IDS = 100_000;

// A blank, as from a variable that was never set, must not stand for every source.
const words = z.string().trim().min(1).max(200);

const selection = z
  .strictObject({
    ids: z.array(z.int()).max(MOST_IDS),
    tag: words,
    q: words.describe("Part of the title or the address."),
    health: z.union([sourceHealth, z.array(sourceHealth)]),
    condition: z.enum(SOURCE_CONDITIONS).describe("As in /overview/sources: a paused source has no other."),
    state: sourceState,
    type: sourceType,
    all: z.literal(true).describe("Needed if nothing else is given."),
  })
  .partial()
  .refine((given) => Object.keys(given).length > 0, 'must give ids or a filter, or "all": true for every source')
  .meta({ id: "SourceSelection", description: "The sources that meet all that is given." });

const removal = z.strictObject({
  where: selection,
  dry_run: z.boolean().optional().describe("Only say which sources these are."),
});

const editing = removal.extend({
  set: sourceChanges.omit({ url: true, discover: true }).optional(),
  add_tags: sourceChanges.shape.tags,
  remove_tags: sourceChanges.shape.tags,
});

const outcome = z.object({ count: z.int(), ids: z.array(z.int()) }).meta({ id: "ChosenSources" });

export type SourceSelection = z.input<typeof selection>;
export type ChosenSources = z.infer<typeof outcome>;

async function choose(tx: Queryable, tenantId: string, where: z.output<typeof selection>): Promise<SetUpSource[]> {
  const known = new Set(where.ids && (await findSourceIds(tx, tenantId, { ids: where.ids })));
  const unknown = where.ids?.find((id) => !known.has(id));
  if (unknown !== undefined) throw new Problem(404, `There is no source ${unknown}, so nothing was changed.`);
  const ids = await findSourceIds(tx, tenantId, { ...where, health: where.health && [where.health].flat() });
  await lockSources(tx, tenantId, ids);
  return listSourceSettings(tx, tenantId, ids);
}

function assertFitsAll(sources: SetUpSource[], set: SourceChanges): void {
  const external = sources.find(({ type }) => type === "external");
  if (external) assertFitsExternal(set, `source ${external.id} is external and never polled`);
  if (!set.basic_auth && !set.headers) return;
  const [first, second] = new Set(sources.map(({ url }) => url && siteOf(url)));
  if (second) throw new Problem(400, `Secrets go to one site at a time, and these are on ${first} and ${second}.`);
}

function editOf(source: SetUpSource, { set, add_tags = [], remove_tags = [] }: z.output<typeof editing>): Edit {
  const tags = tagsAfter({ id: source.id, tags: set?.tags ?? source.tags }, add_tags, remove_tags);
  return { id: source.id, changes: { ...set, tags: isDeepStrictEqual(tags, source.tags) ? undefined : tags } };
}

const outcomeOf = (sources: SetUpSource[]) => ({ count: sources.length, ids: sources.map(({ id }) => id) });

export const bulkSourceRoutes: Routes = (app, context) => {
  const response = { 200: outcome };

  app.post(
    "/api/v1/sources/edit",
    { schema: { tags, summary: "Edit, pause, resume or tag many sources: all or none", body: editing, response } },
    async ({ body, caller: { tenantId } }) => {
      const chosen = await context.db.transaction(async (tx) => {
        const { where, set = {}, dry_run } = body;
        const sources = await choose(tx, tenantId, where);
        assertFitsAll(sources, set);
        const edits = sources.map((source) => editOf(source, body));
        if (dry_run) return sources;
        // Sorting sources under tags does not bring the retired ones back.
        const isTagging = Object.keys(set).every((name) => name === "tags");
        await (isTagging ? updateSources(tx, edits) : applyEdits(context, tx, tenantId, edits));
        return sources;
      });
      announceSourceChanges(context);
      return outcomeOf(chosen);
    },
  );

  app.post(
    "/api/v1/sources/remove",
    { schema: { tags, summary: "Remove many sources, keeping their items: all or none", body: removal, response } },
    async ({ body: { where, dry_run }, caller: { tenantId } }) => {
      const chosen = await context.db.transaction(async (tx) => {
        const removed = outcomeOf(await choose(tx, tenantId, where));
        if (!dry_run) await removeSources(tx, removed.ids);
        return removed;
      });
      announceSourceChanges(context);
      return chosen;
    },
  );
};
