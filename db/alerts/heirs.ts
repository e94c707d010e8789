import type { Queryable } from "../database.ts";
import { releaseAlert } from "./release.ts";
import { isHeld } from "./repeats.ts";

interface Succession {
  item_id: number;
  heir_id: number;
  heir_item_id: number;
  channel_ids: number[];
}

/**
 * Before alerts are erased: where one has not reached a channel yet, the first repeat that was held in its favour is sent
 * there instead, and the others are kept under that. Call it before locking a source, which is the matcher's order too.
 */
export async function handOverAlerts(
  tx: Queryable,
  tenantId: string,
  column: "item_id" | "source_id",
  id: number,
): Promise<void> {
  const successions = await tx.query<Succession>(
    `SELECT a.item_id, heir.id AS heir_id, heir.item_id AS heir_item_id, json_agg(DISTINCT d.channel_id) AS channel_ids
     FROM alerts a JOIN deliveries d ON d.alert_id = a.id,
       LATERAL (SELECT id, item_id FROM alerts u WHERE same_as_item_id = a.item_id AND ${column} <> $2 AND ${isHeld("u")}
                ORDER BY id LIMIT 1) heir
     WHERE a.tenant_id = $1 AND a.${column} = $2 AND (d.due_at IS NOT NULL OR d.status = 'skipped') GROUP BY 1, 2, 3`,
    [tenantId, id],
  );
  for (const { item_id, heir_id, heir_item_id, channel_ids } of successions) {
    await releaseAlert(tx, tenantId, heir_id, channel_ids);
    await tx.query(
      `UPDATE alerts SET same_as_item_id = $2, withheld = coalesce((
         SELECT jsonb_agg(match || CASE WHEN (match ->> 'same_as_item_id')::bigint = $1
                                        THEN jsonb_build_object('same_as_item_id', $2::bigint) ELSE '{}' END)
         FROM jsonb_array_elements(withheld) match), withheld)
       WHERE same_as_item_id = $1 AND item_id <> $2`,
      [item_id, heir_item_id],
    );
  }
}
