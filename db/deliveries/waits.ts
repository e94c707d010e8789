import type { Triage } from "../../services/domain/deliveries/waits.ts";
import type { Queryable } from "../database.ts";

/** Does nothing if the channel has been edited meanwhile, since the times may be those of its old settings. */
export async function postpone(
  db: Queryable,
  channel: { id: number; version: number },
  postponed: Triage["postponed"],
): Promise<void> {
  if (postponed.length === 0) return;
  await db.query(
    `UPDATE deliveries d SET due_at = p.until, is_gathered = true
     FROM unnest($1::bigint[], $2::timestamptz[]) AS p (id, until)
     WHERE d.id = ANY($1) AND d.id = p.id AND d.due_at IS NOT NULL
       AND EXISTS (SELECT FROM channels WHERE id = $3 AND version = $4 FOR SHARE)`,
    [postponed.map(({ id }) => id), postponed.map(({ until }) => until), channel.id, channel.version],
  );
}

/** Marks what is waiting to go as a digest. */
export async function gatherQueue(db: Queryable, channelId: number): Promise<void> {
  await db.query(
    "UPDATE deliveries SET is_gathered = true WHERE channel_id = $1 AND due_at IS NOT NULL AND NOT is_gathered",
    [channelId],
  );
}

/** After a change of timing, lets the notifier decide again when to send what was held. */
export async function reconsiderWaits(tx: Queryable, channelId: number, { keepGathered }: { keepGathered: boolean }) {
  await tx.query(
    "UPDATE deliveries SET due_at = now(), is_gathered = $2 WHERE channel_id = $1 AND due_at > now() AND is_gathered",
    [channelId, keepGathered],
  );
}
