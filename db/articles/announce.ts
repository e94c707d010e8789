import type { ArticleRecord } from "../../schemas/records.ts";
import { bigintArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { ENTRY_COLUMNS, type EntryRow, entryOf } from "../items/revisions.ts";
import { indexItems } from "../search/indexing.ts";

/** Has search and served snapshots follow articles that the caller's transaction has just stored. */
export async function announceArticles(tx: Queryable, articles: ArticleRecord[]): Promise<void> {
  if (articles.length === 0) return;
  const byItem = new Map(articles.map((article) => [article.item_id, article]));
  const ids = bigintArray([...byItem.keys()]);
  // Otherwise an edit and an article that are stored at once would each be indexed without the other.
  await tx.query("SELECT FROM item_heads WHERE id = ANY($1) ORDER BY id FOR SHARE", [ids]);
  const rows = await tx.query<EntryRow & { id: number; tenant_id: string }>(
    `SELECT h.id, h.tenant_id, ${ENTRY_COLUMNS}
     FROM item_heads h, LATERAL (SELECT * FROM revisions WHERE item_id = h.id AND revision = h.revision OFFSET 0) r
     WHERE h.id = ANY($1) AND NOT h.withdrawn ORDER BY h.id`,
    [ids],
  );
  const changes = rows.map((row) => ({
    tenantId: row.tenant_id,
    itemId: row.id,
    entry: entryOf(row),
    article: byItem.get(row.id),
  }));
  await indexItems(tx, changes);
  await tx.query(
    `INSERT INTO article_stamps AS s SELECT id, next_stamp(0) FROM (SELECT DISTINCT unnest($1::bigint[]) AS id ORDER BY 1) sources
     ON CONFLICT (source_id) DO UPDATE SET stamp = next_stamp(s.stamp)`,
    [bigintArray(articles.map(({ source_id }) => source_id))],
  );
}
