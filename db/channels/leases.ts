import type { Presentation } from "../../services/domain/deliveries/envelopes.ts";
import type { ChannelState, ChannelVerdict } from "../../services/domain/deliveries/verdicts.ts";
import type { Queryable } from "../database.ts";

export interface LeasedChannel extends ChannelState, Presentation {
  id: number;
  lease: string;
  version: number;
  tenant_id: string;
  name: string;
  status: "active" | "disabled";
  config_sealed: Buffer;
  /** By the database's clock, which decides what is due. */
  leased_at: Date;
  max_per_minute: number | null;
}

/** Leases channels that have something due. Disabled ones are leased too, to turn their queues into dead letters. */
export function leaseChannels(
  db: Queryable,
  { room, leaseMs, except }: { room: number; leaseMs: number; except: number[] },
): Promise<LeasedChannel[]> {
  return db.query<LeasedChannel>(
    `-- One index probe for each channel that has a queue, however long the queues are.
     WITH RECURSIVE heads AS (
       (SELECT channel_id, due_at FROM deliveries WHERE due_at IS NOT NULL ORDER BY channel_id, due_at LIMIT 1)
       UNION ALL
       SELECT next.* FROM heads CROSS JOIN LATERAL (
         SELECT channel_id, due_at FROM deliveries WHERE due_at IS NOT NULL AND channel_id > heads.channel_id
         ORDER BY channel_id, due_at LIMIT 1) next
     ), due AS (
       SELECT c.id FROM heads JOIN channels c ON c.id = heads.channel_id
       WHERE c.leased_until < now() AND c.id <> ALL($3)
         AND (c.status = 'disabled' OR c.status = 'active' AND greatest(c.resume_at, heads.due_at) <= now())
       ORDER BY c.resume_at LIMIT $1
       FOR NO KEY UPDATE OF c SKIP LOCKED
     )
     UPDATE channels c SET lease = gen_random_uuid(), leased_until = now() + $2 * interval '1 ms',
       -- Days without a try, as on a sleeping laptop, are not days of failing.
       failing_since = CASE WHEN c.resume_at > now() - interval '1 day' THEN failing_since END
     FROM due WHERE c.id = due.id
     RETURNING c.id, lease, version, tenant_id, name, type, status, config_sealed, digest_minutes, max_per_minute,
       template, schedule, quiet, failures, last_error, now() AS leased_at,
       coalesce(1000 * extract(epoch FROM now() - failing_since), 0)::float8 AS failing_ms,
       greatest(1000 * extract(epoch FROM rested_at - now()), 0)::float8 AS spent_ms`,
    [room, leaseMs, except],
  );
}

export async function lockChannel(tx: Queryable, id: number): Promise<void> {
  await tx.query("SELECT FROM channels WHERE id = $1 FOR NO KEY UPDATE", [id]);
}

export async function releaseChannel(db: Queryable, { id, lease }: LeasedChannel): Promise<void> {
  await db.query("UPDATE channels SET lease = NULL, leased_until = '-infinity' WHERE id = $1 AND lease = $2", [
    id,
    lease,
  ]);
}

/** Saves a turn's verdict and ends the lease. False if the lease was lost or the channel was edited meanwhile. */
export async function saveChannelVerdict(
  db: Queryable,
  channel: LeasedChannel,
  verdict: ChannelVerdict,
): Promise<boolean> {
  const saved = await db.query(
    `UPDATE channels SET lease = NULL, leased_until = '-infinity',
       resume_at = now() + $4 * interval '1 ms', rested_at = now() + $5 * interval '1 ms',
       failures = $6, failing_since = CASE WHEN $6 > 0 THEN coalesce(failing_since, now()) END, last_error = $7,
       last_sent_at = CASE WHEN $8 THEN now() ELSE last_sent_at END,
       status = CASE WHEN $9 THEN 'disabled' ELSE status END
     WHERE id = $1 AND lease = $2 AND version = $3
     RETURNING id`,
    [
      channel.id,
      channel.lease,
      channel.version,
      verdict.pauseMs,
      verdict.spentMs,
      verdict.failures,
      verdict.error,
      verdict.sent,
      verdict.disable,
    ],
  );
  return saved.length > 0;
}

export async function moveChannel(tx: Queryable, id: number, sealed: Buffer, destination: string): Promise<void> {
  await tx.query("UPDATE channels SET config_sealed = $2, destination = $3 WHERE id = $1", [id, sealed, destination]);
}
