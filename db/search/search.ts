import { isTurnOver, ownTime, takeTurn } from "../../infra/runtime/turns.ts";
import type { Entry } from "../../schemas/item.ts";
import { withArticle } from "../../services/domain/articles/with-article.ts";
import { Document } from "../../services/domain/query/document.ts";
import { EVERY_ITEM, planKeys } from "../../services/domain/query/key-plan.ts";
import type { Query } from "../../services/domain/query/query.ts";
import type { Filter, Order, Position } from "../../services/domain/search/candidates.ts";
import { confirmer } from "../../services/domain/search/confirm.ts";
import { publishedOf } from "../../services/domain/search/item-table.ts";
import { allowsTags, sieveOf } from "../../services/domain/search/sieve.ts";
import type { Database } from "../database.ts";
import { findItems, listItems, type StoredItem } from "./items.ts";
import { SegmentReader } from "./reader.ts";
import { type SourceTags, sourceTagsFor } from "./tags.ts";

export interface Search extends Filter {
  tenantId: string;
  query: Query | null;
  order: Order;
  after: Position | null;
  limit: number;
}

export interface Found extends StoredItem {
  document: Document;
}

export interface SearchPage {
  found: Found[];
  /** Where the next page starts; null at the end. */
  next: Position | null;
}

/** A page ends early once it has read this many candidates or taken this long, so that no query can hold the server for long. */
const MOST_READ = 20_000;
const LONGEST_MS = 2000;
const MOST_AT_ONCE = 250;
const MOST_SIEVED_AT_ONCE = 2000;

const positionOf = (id: number, { item }: Entry, order: Order): Position => ({
  id,
  published: order === "published" ? publishedOf(item.published_at) : 0,
});

const withDocument = (item: StoredItem): Found => ({
  ...item,
  document: new Document(withArticle(item.entry, item.article)),
});

function pageOf(found: Found[], { limit, order }: Search): SearchPage {
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { found: found.slice(0, limit), next: last ? positionOf(last.id, last.entry, order) : null };
}

/** Whether one of the table's own indexes gives the page in order. */
function isPlainList({ query, kinds, sourceIds, order, since, until }: Search): boolean {
  const isInOrder = order === "published" || (since ?? until) === null;
  return !query && !kinds && isInOrder && (sourceIds === null || sourceIds.size === 1);
}

/** The filter, without the sources whose tags rule a match out. */
function narrowed(filter: Filter, query: Query, tags: SourceTags): Filter {
  const allowed = [...tags].filter(([id, own]) => filter.sourceIds?.has(id) !== false && allowsTags(query, own));
  return { ...filter, sourceIds: new Set(allowed.map(([id]) => id)) };
}

/** Lists and searches items. Keep one for a process: it keeps parts of the index in memory. */
export class ItemSearch {
  readonly #db: Database;
  readonly segments: SegmentReader;

  constructor(db: Database) {
    this.#db = db;
    this.segments = new SegmentReader(db);
  }

  async page(search: Search): Promise<SearchPage> {
    const { tenantId, query, order, limit } = search;
    if (isPlainList(search)) {
      return pageOf((await listItems(this.#db, { ...search, limit: limit + 1 })).map(withDocument), search);
    }
    const confirm = query ? confirmer(query) : (entry: Entry, tags?: string[]) => new Document(entry, tags);
    const [sieve, tags] = query ? [sieveOf(query), await sourceTagsFor(this.#db, tenantId, query)] : [null, null];
    const found: Found[] = [];
    const upcoming = this.segments.walk(tenantId, {
      plan: query ? planKeys(query) : EVERY_ITEM,
      filter: query && tags ? narrowed(search, query, tags) : search,
      order,
      after: search.after,
    });
    const deadline = ownTime() + LONGEST_MS;
    for (let checked = 0, read = 0; ; ) {
      // At first just enough to fill the page. Each miss suggests more to come.
      const positions = await upcoming(
        Math.min(sieve ? MOST_SIEVED_AT_ONCE : MOST_AT_ONCE, limit + 1 - found.length + (checked - found.length)),
      );
      if (positions.length === 0) return { found, next: null };
      const ids = positions.map(({ id }) => id);
      const items = new Map((await findItems(this.#db, tenantId, ids, search, sieve)).map((item) => [item.id, item]));
      for (const position of positions) {
        const item = items.get(position.id);
        // An item whose date was edited is listed under its old date too, until the edit is settled.
        if (!item || positionOf(item.id, item.entry, order).published !== position.published) continue;
        const document = confirm(withArticle(item.entry, item.article), tags?.get(item.entry.item.source_id));
        if (document && found.push({ ...item, document }) > limit) return pageOf(found, search);
        if (!isTurnOver()) continue;
        if (ownTime() > deadline) return { found, next: position };
        await takeTurn();
      }
      checked += positions.length;
      read += items.size;
      if (read >= MOST_READ || ownTime() > deadline) return { found, next: positions.at(-1) ?? null };
    }
  }
}
