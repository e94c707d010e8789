import type { Entry } from "../../schemas/item.ts";
import { withArticle } from "../../services/domain/articles/with-article.ts";
import { groupBy } from "../../services/domain/keyed-lists.ts";
import { publishedOf } from "../../services/domain/search/item-table.ts";
import { buildSegment } from "../../services/domain/search/segment.ts";
import { weightOf } from "../../services/domain/search/tiers.ts";
import type { WithArticle } from "../articles/column.ts";
import type { Queryable } from "../database.ts";
import { insertSegment } from "./segments.ts";

export interface IndexedChange extends Partial<WithArticle> {
  tenantId: string;
  itemId: number;
  /** Null for a withdrawal. */
  entry: Entry | null;
  /** That of a change of the item itself. */
  revision?: number;
}

/** One segment of changes to different items of a tenant. */
export function segmentOf(changes: IndexedChange[]) {
  const segment = buildSegment(
    changes.flatMap(({ itemId, entry, article }) => {
      if (!entry) return [];
      const { source_id, kind, published_at } = entry.item;
      const indexed = { id: itemId, sourceId: source_id, kind, published: publishedOf(published_at) };
      const { item, details, extras } = withArticle(entry, article);
      return { item, details, extras, indexed };
    }),
  );
  return { ...segment, weight: weightOf(segment) };
}

/**
 * Makes the changes searchable once the caller's transaction commits, which must hold the locks of their items' heads.
 * It only adds a segment, so writers never wait for one another here, and a batch costs the same in an index of any size.
 */
export async function indexItems(tx: Queryable, changes: IndexedChange[]): Promise<void> {
  const lastOfEach = new Map(changes.map((change) => [change.itemId, change])).values();
  for (const [tenantId, own] of groupBy(lastOfEach, ({ tenantId }) => tenantId)) {
    const replaces = own.filter(({ revision }) => revision !== 1).map(({ itemId }) => itemId);
    await insertSegment(tx, tenantId, { ...segmentOf(own), replaces });
  }
}
