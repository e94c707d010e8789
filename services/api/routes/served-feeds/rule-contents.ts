import type { Queryable } from "../../../../db/database.ts";
import type { SegmentReader } from "../../../../db/search/reader.ts";
import { sourceTagsFor } from "../../../../db/search/tags.ts";
import { itemsChangedSince, type Moment, pastRevisions } from "../../../../db/served-feeds/items.ts";
import { sourcesChangedAfter } from "../../../../db/served-feeds/sources.ts";
import { asSummedUp, othersHolding } from "../../../../db/served-feeds/tenant.ts";
import { isTurnOver, ownTime, takeTurn } from "../../../../infra/runtime/turns.ts";
import { withArticle } from "../../../domain/articles/with-article.ts";
import { planKeys } from "../../../domain/query/key-plan.ts";
import { queryOf } from "../../../domain/query/parse.ts";
import type { Rule } from "../../../domain/rules/rule.ts";
import type { Position } from "../../../domain/search/candidates.ts";
import { confirmer } from "../../../domain/search/confirm.ts";
import { publishedOf, UNDATED } from "../../../domain/search/item-table.ts";
import { allowsTags, sieveOf } from "../../../domain/search/sieve.ts";
import type { ServedRevision } from "../../../domain/served-feeds/render.ts";
import { Problem } from "../../problem.ts";
import { type Choice, checkSize, collect, isCurrent, type Request } from "./contents.ts";

/** Each is read with its whole text. */
const CANDIDATES_AT_ONCE = 250;
const BEFORE_THE_UNDATED: Position = { published: UNDATED, id: Number.MAX_SAFE_INTEGER };
/** How long a rule may look for its items. Each that it finds earns it more time, so that only a vain search is stopped. */
const PATIENCE = { ms: 5000, msPerItem: 1 };

function checkTime(startedAt: number, found: number): void {
  if (ownTime() - startedAt > PATIENCE.ms + found * PATIENCE.msPerItem) {
    throw new Problem(
      422,
      "This rule has to read too many items to fill its snapshot. Ask for a smaller window, add a word to its query, or give it fewer sources.",
    );
  }
}

const searchableOf = (item: ServedRevision) =>
  withArticle(
    {
      item,
      details: { text: item.full_text, categories: item.categories ?? [], language: item.language },
      extras: item.extras ?? undefined,
    },
    item.article,
  );

/** The article's first letter is kept, since its language counts only if it has a text. */
const withoutText = ({ article, ...revision }: ServedRevision): ServedRevision => ({
  ...revision,
  full_text: null,
  article: article && { ...article, text: article.text?.charAt(0) ?? null },
});

/** The items that are to be served in an earlier version than the index knows them by. */
async function outrunItems(db: Queryable, request: Request, { sources, others }: Choice, moment: Moment | null) {
  const lastSeq = sources.reduce((last, { last_seq }) => Math.max(last, last_seq), others?.last_seq ?? 0);
  const among = others ? null : sources.map(({ id }) => id);
  const changed = new Set(await sourcesChangedAfter(db, request.tenantId, lastSeq, among));
  const outrun = [
    ...sources.filter((source) => changed.has(source.id) || !isCurrent(source, moment)),
    ...(others ? asSummedUp(changed, { ...request, others }) : []),
  ];
  return outrun.length > 0 ? itemsChangedSince(db, outrun, moment) : [];
}

/** The stored items that match the rule, whether or not they alerted. */
export async function itemsOfRule(db: Queryable, index: SegmentReader, rule: Rule, request: Request) {
  const query = queryOf(rule);
  const [plan, confirm, sieve] = [planKeys(query), confirmer(query), sieveOf(query)];
  const tags = await sourceTagsFor(db, request.tenantId, query);
  const kinds = rule.kinds.length > 0 ? rule.kinds : null;
  const sources = request.sources.filter(({ id }) => !tags || allowsTags(query, tags.get(id) ?? []));
  return collect(db, { ...request, sources }, async (choice, moment) => {
    const { others, limit } = choice;
    const startedAt = ownTime();
    const found = new Map<number, ServedRevision>();

    async function keepMatches(itemIds: number[], isWanted: (revision: ServedRevision) => boolean) {
      checkTime(startedAt, found.size);
      const unlisted = others ? await othersHolding(db, request.tenantId, { ...request, others }, itemIds) : [];
      const whole = { ...choice, sources: [...choice.sources, ...unlisted], limit: null, withText: true };
      for (const revision of await pastRevisions(db, whole, moment, { itemIds, sieve })) {
        if (isTurnOver()) await takeTurn();
        checkTime(startedAt, found.size);
        if (!isWanted(revision) || kinds?.includes(revision.kind) === false) continue;
        if (!confirm(searchableOf(revision), tags?.get(revision.source_id))) continue;
        checkSize(found.set(revision.item_id, choice.withText ? revision : withoutText(revision)).size);
      }
    }

    const sourceIds = others ? null : new Set(choice.sources.map(({ id }) => id));
    const filter = { sourceIds, kinds, since: null, until: null };

    /** Says whether it stopped with a window's worth, and so before the end. */
    async function fillWindow(after: Position | null): Promise<boolean> {
      const upcoming = index.walk(request.tenantId, { plan, filter, order: "published", after });
      for (const enough = found.size + (limit ?? Number.POSITIVE_INFINITY); found.size < enough; ) {
        const positions = await upcoming(CANDIDATES_AT_ONCE);
        if (positions.length === 0) return false;
        // One that is listed under another date than it is served with must not fill the window before its turn.
        const listed = new Set(positions.map(({ id, published }) => `${id} ${published}`));
        await keepMatches([...new Set(positions.map(({ id }) => id))], ({ item_id, published_at }) =>
          listed.has(`${item_id} ${publishedOf(published_at)}`),
        );
      }
      return true;
    }

    // The index lists undated items last, but they are placed by their arrival, which may be later than any date.
    if (await fillWindow(null)) await fillWindow(BEFORE_THE_UNDATED);
    // Last, so that they include what changed during the walk.
    const outrun = await outrunItems(db, request, choice, moment);
    while (outrun.length > 0) await keepMatches(outrun.splice(-CANDIDATES_AT_ONCE), () => true);
    return [...found.values()];
  });
}
