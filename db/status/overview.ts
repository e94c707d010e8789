import { onlyRow, type Queryable } from "../database.ts";
import { gapFault } from "../sources/gaps.ts";
import { READING_ERROR } from "../sources/health.ts";
import { SOURCES } from "../sources/survey.ts";

export async function countTotals(db: Queryable, tenantId: string) {
  return onlyRow(
    await db.query<Record<"items" | "rules" | "channels" | "pending_deliveries" | "dead_letters", number>>(
      `SELECT (SELECT coalesce(sum(live_items), 0)::bigint FROM source_progress g JOIN sources s ON s.id = g.source_id
               WHERE s.tenant_id = $1 AND s.state IN ('active', 'paused')) AS items,
              (SELECT count(*) FROM rules WHERE tenant_id = $1 AND is_active) AS rules,
              (SELECT count(*) FROM channels WHERE tenant_id = $1) AS channels,
              (SELECT count(*) FROM deliveries WHERE due_at IS NOT NULL
                 AND channel_id = ANY (ARRAY(SELECT id FROM channels WHERE tenant_id = $1))) AS pending_deliveries,
              (SELECT count(*) FROM dead_letters WHERE tenant_id = $1) AS dead_letters`,
      [tenantId],
    ),
  );
}

export interface Example {
  id: number;
  name: string;
  detail: string | null;
}

export function describeSources(db: Queryable, ids: number[]): Promise<Example[]> {
  return db.query<Example>(
    `SELECT s.id, coalesce(s.title, s.feed_title, s.url) AS name, coalesce(p.retired, p.error, ${READING_ERROR}, ${gapFault("s.id")}) AS detail
     FROM ${SOURCES} WHERE s.id = ANY ($1) ORDER BY s.id`,
    [ids],
  );
}

export function channelsInTrouble(db: Queryable, tenantId: string) {
  return db.query<Example & { disabled: boolean }>(
    `SELECT id, name, last_error AS detail, status = 'disabled' AS disabled FROM channels
     WHERE tenant_id = $1 AND (status = 'disabled' OR status = 'active' AND last_error IS NOT NULL) ORDER BY id`,
    [tenantId],
  );
}
