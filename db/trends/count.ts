import { mapInTurns, ownTime } from "../../infra/runtime/turns.ts";
import { withArticle } from "../../services/domain/articles/with-article.ts";
import { tagsNamedIn } from "../../services/domain/query/facts.ts";
import type { Query } from "../../services/domain/query/query.ts";
import type { Filter } from "../../services/domain/search/candidates.ts";
import { confirmer } from "../../services/domain/search/confirm.ts";
import { findOutdated } from "../../services/domain/search/entries.ts";
import { allowsTags, sieveOf } from "../../services/domain/search/sieve.ts";
import { Census } from "../../services/domain/trends/census.ts";
import { type Effort, goesOn } from "../../services/domain/trends/effort.ts";
import type { Period } from "../../services/domain/trends/periods.ts";
import { Tally } from "../../services/domain/trends/tally.ts";
import type { Queryable } from "../database.ts";
import { findItems } from "../search/items.ts";
import type { SegmentReader } from "../search/reader.ts";
import { readReplacements } from "../search/settling.ts";
import { type SourceTags, sourceTags } from "../search/tags.ts";
import { goneSources } from "./sources.ts";

export interface Count extends Pick<Filter, "sourceIds" | "kinds"> {
  tenantId: string;
  queries: Query[];
  periods: Period[];
  effort: Effort;
}

const AT_ONCE = 250;
/** The database passes over this many candidates in the time that it takes to send one. */
const SIEVED_FOR_ONE = 4;

/** Judges candidates as a search does, for as long as the effort allows. */
async function confirm(db: Queryable, count: Count, query: Query, tally: Tally, tags: SourceTags, asked: number) {
  const [isMatch, sieve] = [confirmer(query), sieveOf(query)];
  const [began, candidates] = [ownTime(), tally.unread];
  let [read, atOnce] = [0, AT_ONCE];
  while (tally.canRead) {
    await tally.read(atOnce, async (ids) => {
      const items = await findItems(db, count.tenantId, ids, {}, sieve);
      const worth = Math.max(items.length, ids.length / SIEVED_FOR_ONE);
      [read, atOnce] = [read + worth, Math.ceil((AT_ONCE * ids.length) / worth)];
      const matches = await mapInTurns(items, ({ id, entry, article }) =>
        isMatch(withArticle(entry, article), tags.get(entry.item.source_id)) ? id : [],
      );
      return new Set(matches.flat());
    });
    const now = ownTime();
    const neededMs = ((now - began) * tally.unread) / (candidates - tally.unread);
    if (!goesOn(count.effort, count.queries.length, { candidates, read, elapsedMs: now - asked, neededMs })) return;
  }
}

/** How many items there are, and how many each query matches, by period and by source. */
export async function countMatches(db: Queryable, index: SegmentReader, count: Count) {
  const asked = ownTime();
  const { tenantId, queries, periods, kinds, sourceIds } = count;
  const namesTags = queries.some((query) => tagsNamedIn(query).length > 0);
  const [gone, tags] = await Promise.all([
    goneSources(db, tenantId),
    namesTags ? sourceTags(db, tenantId) : new Map<number, string[]>(),
  ]);
  const mostKept = Math.floor(count.effort.mostKept / queries.length);
  const counted = queries.map((query) => ({
    query,
    tally: new Tally(query, mostKept, (id) => allowsTags(query, tags.get(id) ?? [])),
  }));
  const census = new Census(
    { periods, kinds, hasSource: (id) => sourceIds?.has(id) ?? !gone.has(id) },
    counted.map(({ tally }) => tally),
  );
  await index.view(tenantId, async (view, tx) =>
    census.take(view, await findOutdated(view, await readReplacements(tx, view))),
  );
  // The smallest first, so that as many as can be are exact.
  for (const { query, tally } of counted.toSorted((a, b) => a.tally.unread - b.tally.unread)) {
    await confirm(db, count, query, tally, tags, asked);
  }
  const { totals, undated } = census;
  const sources = census.sourceIds.length;
  return {
    sourceIds: census.sourceIds,
    all: { byPeriod: totals.byPeriod.first(periods.length), bySource: totals.bySource.first(sources), undated },
    matches: await mapInTurns(counted, ({ tally }) => tally.counts(periods.length, sources)),
  };
}

export type Counts = Awaited<ReturnType<typeof countMatches>>;
