import type { ChannelType } from "../../services/domain/channels/channel.ts";
import type { Queryable } from "../database.ts";
import { onlyRow } from "../database.ts";

export interface Channel {
  id: number;
  name: string;
  type: ChannelType;
  destination: string;
  digest_minutes: number | null;
  max_per_minute: number | null;
  notices: boolean;
  status: "active" | "paused" | "disabled";
  queued: number;
  last_error: string | null;
  failing_since: Date | null;
  last_sent_at: Date | null;
  created_at: Date;
}

/** A destination as it is stored: all of it sealed, beside the part that may be shown. */
export interface SealedConfig {
  sealed: Buffer;
  destination: string;
}

export type StoredChannel = Channel & { tenant_id: string; version: number; config_sealed: Buffer };
export type ChannelOptions = Pick<Channel, "name" | "digest_minutes" | "max_per_minute" | "notices">;

const COLUMNS = `id, name, type, destination, digest_minutes, max_per_minute, notices, status, last_error, failing_since,
  last_sent_at, created_at, (SELECT count(*) FROM deliveries WHERE channel_id = c.id AND due_at IS NOT NULL) AS queued`;

export function listChannels(db: Queryable, tenantId: string, afterId: number, limit: number): Promise<Channel[]> {
  return db.query(`SELECT ${COLUMNS} FROM channels c WHERE tenant_id = $1 AND id > $2::bigint ORDER BY id LIMIT $3`, [
    tenantId,
    afterId,
    limit,
  ]);
}

export async function findChannel(db: Queryable, tenantId: string, id: number): Promise<StoredChannel | undefined> {
  const [channel] = await db.query<StoredChannel>(
    `SELECT ${COLUMNS}, tenant_id, version, config_sealed FROM channels c WHERE tenant_id = $1 AND id = $2::bigint`,
    [tenantId, id],
  );
  return channel;
}

/** The ids of a tenant's channels, each under the id or name that it was asked for by. Unknown ones are absent. */
export async function findChannelIds(
  db: Queryable,
  tenantId: string,
  references: (number | string)[],
): Promise<Map<number | string, number>> {
  const rows = await db.query<{ id: number; name: string }>(
    "SELECT id, name FROM channels WHERE tenant_id = $1 AND (name = ANY($2) OR id::text = ANY($2))",
    [tenantId, references.map(String)],
  );
  return new Map(
    references.flatMap((reference) => {
      const channel = rows.find(({ id, name }) => name === reference || String(id) === String(reference));
      return channel ? [[reference, channel.id]] : [];
    }),
  );
}

/** `slack`, then `slack-2`, and so on. The lock lasts until the commit, so that two requests cannot get one name. */
export async function freeName(tx: Queryable, tenantId: string, type: ChannelType): Promise<string> {
  await tx.query("SELECT FROM tenants WHERE id = $1 FOR NO KEY UPDATE", [tenantId]);
  const rows = await tx.query<{ name: string }>(
    "SELECT name FROM channels WHERE tenant_id = $1 AND starts_with(name, $2)",
    [tenantId, type],
  );
  const taken = new Set(rows.map((row) => row.name));
  let name: string = type;
  for (let number = 2; taken.has(name); number++) name = `${type}-${number}`;
  return name;
}

export async function insertChannel(
  tx: Queryable,
  tenantId: string,
  {
    type,
    sealed,
    destination,
    name,
    digest_minutes,
    max_per_minute,
    notices,
  }: ChannelOptions & SealedConfig & { type: ChannelType },
): Promise<Channel> {
  return onlyRow(
    await tx.query<Channel>(
      `INSERT INTO channels AS c (tenant_id, type, config_sealed, destination, name, digest_minutes, max_per_minute, notices)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING ${COLUMNS}`,
      [tenantId, type, sealed, destination, name, digest_minutes, max_per_minute, notices],
    ),
  );
}

/** False if the channel has been edited or disabled since `before` was read. */
export async function updateChannel(
  tx: Queryable,
  before: StoredChannel,
  after: ChannelOptions & Partial<SealedConfig> & Pick<Channel, "status">,
): Promise<boolean> {
  const { name, digest_minutes, max_per_minute, notices, status, sealed, destination } = after;
  const updated = await tx.query(
    `UPDATE channels SET version = version + 1, name = $4, digest_minutes = $5, max_per_minute = $6, notices = $7,
       status = $8, config_sealed = coalesce($9, config_sealed), destination = coalesce($10, destination)
     WHERE id = $1 AND version = $2 AND status = $3 RETURNING id`,
    [
      before.id,
      before.version,
      before.status,
      name,
      digest_minutes,
      max_per_minute,
      notices,
      status,
      sealed,
      destination,
    ],
  );
  return updated.length > 0;
}

/** Forgets a channel's failures and the waits that they caused. */
export async function giveFreshStart(tx: Queryable, id: number): Promise<void> {
  await tx.query(
    `WITH channel AS (
       UPDATE channels SET resume_at = now(), failures = 0, failing_since = NULL, last_error = NULL WHERE id = $1
     )
     UPDATE deliveries SET due_at = now() WHERE channel_id = $1 AND due_at > now() AND status = 'retrying'`,
    [id],
  );
}

/** Sends now what was waiting for the end of a digest's period. */
export async function flushDigest(tx: Queryable, id: number): Promise<void> {
  await tx.query(
    "UPDATE deliveries SET due_at = now() WHERE channel_id = $1 AND due_at > now() AND status = 'pending'",
    [id],
  );
}

/** Takes the channel out of every rule, and names those left with none: they would start sending to all channels. */
export async function removeChannel(tx: Queryable, tenantId: string, id: number): Promise<string[]> {
  const rules = await tx.query<{ name: string; stranded: boolean }>(
    `WITH removed AS (DELETE FROM channels WHERE tenant_id = $1 AND id = $2)
     UPDATE rules SET channel_ids = array_remove(channel_ids, $2) WHERE tenant_id = $1 AND $2 = ANY(channel_ids)
     RETURNING name, channel_ids = '{}' AS stranded`,
    [tenantId, id],
  );
  return rules.filter((rule) => rule.stranded).map((rule) => rule.name);
}
