import type { IndexMemory } from "../../services/domain/sources/sitemap-index.ts";
import type { Queryable } from "../database.ts";

/** What the fetcher remembers of an index's parts. A source that starts afresh remembers nothing. */
export async function loadSitemapParts(db: Queryable, sourceId: number) {
  const [row] = await db.query<{ memory: IndexMemory | null }>(
    `SELECT sitemap_parts AS memory FROM source_polls JOIN source_readings USING (source_id)
     WHERE source_id = $1 AND caught_up`,
    [sourceId],
  );
  return { memory: row?.memory ?? null, isCaughtUp: row !== undefined };
}

/** Call it once the parts are published. It does nothing unless the claim still stands. */
export async function saveSitemapParts(
  db: Queryable,
  claim: { source_id: number; stamp: number },
  memory: IndexMemory,
): Promise<void> {
  await db.query(
    `UPDATE source_polls SET sitemap_parts = $3
     WHERE source_id = $1 AND stamp = $2 AND claimed_until IS NOT NULL AND sitemap_parts IS DISTINCT FROM $3`,
    [claim.source_id, claim.stamp, JSON.stringify(memory)],
  );
}
