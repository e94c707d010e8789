import type { Queryable } from "../../../../db/database.ts";
import type { SegmentReader } from "../../../../db/search/segments.ts";
import { sourceTagsFor } from "../../../../db/search/tags.ts";
import {
  currentRevisions,
  heldBackAt,
  type ItemChoice,
  type Moment,
  pastRevisions,
} from "../../../../db/served-feeds/items.ts";
import type { ServedSource } from "../../../../db/served-feeds/sources.ts";
import { type OtherSources, othersHolding } from "../../../../db/served-feeds/tenant.ts";
import { isTurnOver, ownTime, takeTurn } from "../../../../infra/runtime/turns.ts";
import { withArticle } from "../../../domain/articles/with-article.ts";
import { planKeys } from "../../../domain/query/key-plan.ts";
import { queryOf } from "../../../domain/query/parse.ts";
import type { Rule } from "../../../domain/rules/rule.ts";
import { inOrder } from "../../../domain/search/candidates.ts";
import { confirmer } from "../../../domain/search/confirm.ts";
import { publishedOf } from "../../../domain/search/item-table.ts";
import { allowsTags, sieveOf } from "../../../domain/search/sieve.ts";
import { type ServedRevision, windowOf } from "../../../domain/served-feeds/render.ts";
import { Problem } from "../../problem.ts";

const MOST_ITEMS = 200_000;
const CANDIDATES_AT_ONCE = 1000;
/** How long a rule may look for its items. Each that it finds earns it more time, so that only a vain search is stopped. */
const PATIENCE = { ms: 5000, msPerItem: 1 };

export interface Request {
  tenantId: string;
  sources: ServedSource[];
  /** For a rule: all the rest of the tenant's sources, which share the window. */
  others?: OtherSources;
  window: number;
  at: Date | undefined;
  withText: boolean;
}

type Choice = Omit<ItemChoice, "sources"> & Pick<Request, "sources" | "others">;
type Load = (choice: Choice, moment: Moment | null) => Promise<ServedRevision[]>;

function checkSize(items: number): void {
  if (items > MOST_ITEMS) {
    throw new Problem(422, `A snapshot holds ${MOST_ITEMS} items at most. Follow /api/v1/events from 0 instead.`);
  }
}

function checkTime(startedAt: number, found: number): void {
  if (ownTime() - startedAt > PATIENCE.ms + found * PATIENCE.msPerItem) {
    throw new Problem(
      422,
      "This rule has to read too many items to fill its snapshot. Ask for a smaller window, add a word to its query, or give it fewer sources.",
    );
  }
}

/** Complete sources are served whole. Those that only grow share one window. */
async function collect(db: Queryable, { sources, others, window, at, ...request }: Request, load: Load) {
  const moment = at ? { at, heldBack: await heldBackAt(db, sources, at) } : null;
  const part = async (isComplete: boolean, limit: number | null) => {
    const chosen = sources.filter((source) => source.is_complete === isComplete && source.last_seq > 0);
    const choice = { ...request, sources: chosen, others: isComplete ? undefined : others, limit };
    return chosen.length > 0 || choice.others ? load(choice, moment) : [];
  };
  return [...(await part(true, null)), ...windowOf(await part(false, window), window)];
}

/** `tx` must see the database as it was when the request's sources were read. */
export function itemsOfSources(tx: Queryable, request: Request): Promise<ServedRevision[]> {
  checkSize(request.sources.reduce((sum, source) => sum + (source.is_complete ? source.live_items : 0), 0));
  return collect(tx, request, async (choice, moment) => {
    const isCurrent = (source: ServedSource) =>
      source.held_at_stamp === null &&
      !(moment && moment.at.getTime() < Math.max(source.changed_at, (source.articles_stamp ?? 0) / 1000));
    const current = choice.sources.filter(isCurrent);
    const past = choice.sources.filter((source) => !isCurrent(source));
    return [
      ...(current.length > 0 ? await currentRevisions(tx, { ...choice, sources: current }) : []),
      ...(past.length > 0 ? await pastRevisions(tx, { ...choice, sources: past }, moment) : []),
    ];
  });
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

/** The stored items that match the rule, whether or not they alerted. The index lists every revision that ever was. */
export async function itemsOfRule(db: Queryable, index: SegmentReader, rule: Rule, request: Request) {
  const query = queryOf(rule);
  const candidates = await index.candidates(request.tenantId, planKeys(query));
  const [confirm, sieve] = [confirmer(query), sieveOf(query)];
  const tags = await sourceTagsFor(db, request.tenantId, query);
  const kinds = rule.kinds.length > 0 ? rule.kinds : null;
  const sources = request.sources.filter(({ id }) => !tags || allowsTags(query, tags.get(id) ?? []));
  return collect(db, { ...request, sources }, async (choice, moment) => {
    const startedAt = ownTime();
    const sourceIds = choice.others ? null : new Set(choice.sources.map(({ id }) => id));
    const filter = { sourceIds, kinds, since: null, until: null };
    const found: ServedRevision[] = [];
    const upcoming = inOrder(candidates, filter, "published", null);
    while (found.length < (choice.limit ?? Number.POSITIVE_INFINITY)) {
      const positions = upcoming(CANDIDATES_AT_ONCE);
      if (positions.length === 0) break;
      checkTime(startedAt, found.length);
      const itemIds = [...new Set(positions.map(({ id }) => id))];
      const { others } = choice;
      const unlisted = others ? await othersHolding(db, request.tenantId, { ...request, others }, itemIds) : [];
      const whole = { ...choice, sources: [...choice.sources, ...unlisted], limit: null, withText: true };
      const revisions = await pastRevisions(db, whole, moment, { itemIds, sieve });
      // An item whose date was edited is listed under each of its dates, and counts under one.
      const listed = new Set(positions.map(({ id, published }) => `${id} ${published}`));
      for (const revision of revisions) {
        if (isTurnOver()) await takeTurn();
        checkTime(startedAt, found.length);
        if (!listed.has(`${revision.item_id} ${publishedOf(revision.published_at)}`)) continue;
        if (kinds?.includes(revision.kind) === false || !confirm(searchableOf(revision), tags?.get(revision.source_id)))
          continue;
        checkSize(found.push(choice.withText ? revision : withoutText(revision)));
      }
    }
    return found;
  });
}
