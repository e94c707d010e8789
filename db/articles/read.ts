import type { ArticleRecord } from "../../schemas/records.ts";
import { bigintArray, isoText } from "../columns.ts";
import type { Queryable } from "../database.ts";

/** Selects an `ArticleRecord` from `articles a` joined to `item_heads h`. */
const ARTICLE_COLUMNS = `a.item_id, a.source_id, h.external_id, a.revision, a.stamp AS observed_at, a.origin, a.url,
  a.replay, CASE WHEN a.page_offset IS NOT NULL THEN json_build_object('partition', a.page_partition, 'offset', a.page_offset) END AS page,
  a.title, a.author, ${isoText("a.published_at")} AS published_at, a.language,
  a.canonical_url, a.text, a.reason, a.message`;

/** What has been read from these items' pages, by item id. The caller has checked whose items they are. */
export async function findArticles(db: Queryable, itemIds: number[]): Promise<Map<number, ArticleRecord>> {
  if (itemIds.length === 0) return new Map();
  const rows = await db.query<ArticleRecord>(
    `SELECT ${ARTICLE_COLUMNS} FROM articles a, LATERAL (SELECT external_id FROM item_heads WHERE id = a.item_id OFFSET 0) h
     WHERE a.item_id = ANY($1)`,
    [bigintArray(itemIds)],
  );
  return new Map(rows.map((row) => [row.item_id, row]));
}
