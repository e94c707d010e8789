import type { ItemRecord } from "../../schemas/item-record.ts";
import { ZONE_ERROR_MS } from "../../services/domain/feed/dates/zones.ts";
import type { Queryable } from "../database.ts";
import type { NumberedChange } from "./heads.ts";

interface Progress {
  source_id: number;
  live_items: number;
  served_stamp?: number;
  newest_stamp?: number;
  last_seq?: number;
  last_change_at?: Date | undefined;
  last_created_at?: Date | undefined;
  newest_published_at?: string;
}

const LIVE_ITEMS_ADDED = { created: 1, revised: 0, withdrawn: -1 };

function summarize(records: ItemRecord[], changes: NumberedChange[]): Progress[] {
  const bySource = new Map<number, Progress>();
  const progressOf = (sourceId: number) => {
    const progress = bySource.get(sourceId) ?? { source_id: sourceId, live_items: 0 };
    bySource.set(sourceId, progress);
    return progress;
  };
  for (const { sourceId, provenance } of records) {
    const progress = progressOf(sourceId);
    const { observed_at: stamp, origin, ends_diff } = provenance;
    if (ends_diff) progress.served_stamp = Math.max(progress.served_stamp ?? 0, stamp);
    // A replay opens no diff, so nothing waits for its end.
    if (origin !== "replay") progress.newest_stamp = Math.max(progress.newest_stamp ?? 0, stamp);
  }
  const now = changes[0]?.committedAt;
  const latestCredible = now ? new Date(now.getTime() + ZONE_ERROR_MS).toISOString() : "";
  for (const { sourceId, change, seq, entry } of changes) {
    const progress = progressOf(sourceId);
    progress.live_items += LIVE_ITEMS_ADDED[change];
    progress.last_seq = seq;
    progress.last_change_at = now;
    if (change === "created") progress.last_created_at = now;
    const published = entry?.item.published_at ?? "";
    if (published > (progress.newest_published_at ?? "") && published < latestCredible) {
      progress.newest_published_at = published;
    }
  }
  return [...bySource.values()];
}

export async function advanceProgress(tx: Queryable, records: ItemRecord[], changes: NumberedChange[]): Promise<void> {
  await tx.query(
    `INSERT INTO source_progress AS p SELECT * FROM json_populate_recordset(NULL::source_progress, $1) ORDER BY source_id
     ON CONFLICT (source_id) DO UPDATE SET
       served_stamp = greatest(p.served_stamp, excluded.served_stamp),
       newest_stamp = greatest(p.newest_stamp, excluded.newest_stamp),
       last_seq = greatest(p.last_seq, excluded.last_seq),
       last_change_at = greatest(p.last_change_at, excluded.last_change_at),
       last_created_at = greatest(p.last_created_at, excluded.last_created_at),
       newest_published_at = greatest(p.newest_published_at, excluded.newest_published_at),
       live_items = p.live_items + excluded.live_items`,
    [JSON.stringify(summarize(records, changes))],
  );
}
