import type { Queryable } from "../database.ts";

const DUE = "SELECT FROM deliveries WHERE channel_id = c.id AND due_at <= now()";

/** Whether the channel `c` has 1,000 messages due, or one that has been for an hour. Neither test reads a whole queue. */
export const IS_BEHIND = `(c.status = 'active' AND (EXISTS (${DUE} - interval '1 hour')
  OR EXISTS (${DUE} ORDER BY due_at OFFSET 999)))`;

export interface BehindChannel {
  id: number;
  tenant_id: string;
  name: string;
  queued: number;
}

/** Those of one tenant, or of all. */
export function channelsBehind(db: Queryable, tenantId?: string): Promise<BehindChannel[]> {
  return db.query<BehindChannel>(
    `SELECT id, tenant_id, name, (SELECT count(*) FROM deliveries WHERE channel_id = c.id AND due_at IS NOT NULL) AS queued
     FROM channels c WHERE ($1::text IS NULL OR tenant_id = $1) AND ${IS_BEHIND} ORDER BY id`,
    [tenantId],
  );
}

/**
 * Ends every waiting delivery but those kept, which fall due as a new digest. Counts the ended ones by the first rule
 * that sent each, largest first. A null name is for notices, and for rules that are gone.
 */
export function collapseQueue(tx: Queryable, channelId: number, keptIds: number[], digestId: string) {
  return tx.query<{ name: string | null; count: number }>(
    `WITH kept AS (
       UPDATE deliveries SET status = 'pending', due_at = now(), is_gathered = true, digest_id = $3,
         message_id = gen_random_uuid()
       WHERE id = ANY($2) AND due_at IS NOT NULL
     ), ended AS (
       UPDATE deliveries SET status = 'collapsed', due_at = NULL
       WHERE channel_id = $1 AND due_at IS NOT NULL AND id < (SELECT min(id) FROM unnest($2::bigint[]) id)
       RETURNING rule_ids[1] AS rule_id
     )
     SELECT name, sum(count)::bigint AS count
     FROM (SELECT rule_id, count(*) FROM ended GROUP BY 1) counted LEFT JOIN rules ON rules.id = rule_id
     GROUP BY name ORDER BY 2 DESC, name`,
    [channelId, keptIds, digestId],
  );
}

/** Stores a notice for one channel alone, as part of a digest. */
export async function addToDigest(
  tx: Queryable,
  channelId: number,
  digestId: string,
  { kind, message }: { kind: string; message: string },
): Promise<void> {
  await tx.query(
    `WITH notice AS (
       INSERT INTO notices (tenant_id, kind, dedupe_key, message)
       SELECT tenant_id, $2, gen_random_uuid(), $3 FROM channels WHERE id = $1 RETURNING id, tenant_id
     )
     INSERT INTO deliveries (notice_id, tenant_id, channel_id, due_at, is_gathered, digest_id)
     SELECT id, tenant_id, $1, now(), true, $4 FROM notice`,
    [channelId, kind, message, digestId],
  );
}
