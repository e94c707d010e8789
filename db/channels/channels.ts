import type { ChannelType } from "../../services/domain/channels/channel.ts";
import type { Presentation } from "../../services/domain/deliveries/envelopes.ts";
import type { Queryable } from "../database.ts";
import { onlyRow } from "../database.ts";
import { IS_BEHIND } from "../deliveries/backlog.ts";

export interface Channel extends Presentation {
  id: number;
  name: string;
  destination: string;
  max_per_minute: number | null;
  notices: boolean;
  status: "active" | "paused" | "disabled";
  queued: number;
  is_behind: boolean;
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
export type ChannelOptions = Pick<Channel, "name" | "max_per_minute" | "notices"> & Omit<Presentation, "type">;

const OPTIONS = "name, digest_minutes, max_per_minute, notices, template, schedule, quiet";
const COLUMNS = `id, type, destination, ${OPTIONS}, status, last_error, failing_since, last_sent_at, created_at,
  (SELECT count(*) FROM deliveries WHERE channel_id = c.id AND due_at IS NOT NULL) AS queued, ${IS_BEHIND} AS is_behind`;
const GIVEN = `SELECT ${OPTIONS} FROM json_populate_record(NULL::channels, $1)`;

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

/** `slack`, then `slack-2`, and so on. The transaction must hold the tenant's quotas, or two requests could get one name. */
export async function freeName(tx: Queryable, tenantId: string, type: ChannelType): Promise<string> {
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
  { type, sealed, destination, ...options }: ChannelOptions & SealedConfig & { type: ChannelType },
): Promise<Channel> {
  return onlyRow(
    await tx.query<Channel>(
      `INSERT INTO channels AS c (tenant_id, type, config_sealed, destination, ${OPTIONS})
       SELECT $2, $3, $4, $5, * FROM (${GIVEN}) given RETURNING ${COLUMNS}`,
      [JSON.stringify(options), tenantId, type, sealed, destination],
    ),
  );
}

/** False if the channel has been edited or disabled since `before` was read. */
export async function updateChannel(
  tx: Queryable,
  before: StoredChannel,
  { status, sealed, destination, ...options }: ChannelOptions & Partial<SealedConfig> & Pick<Channel, "status">,
): Promise<boolean> {
  const updated = await tx.query(
    `UPDATE channels SET version = version + 1, (${OPTIONS}) = (${GIVEN}), status = $5,
       config_sealed = coalesce($6, config_sealed), destination = coalesce($7, destination)
     WHERE id = $2 AND version = $3 AND status = $4 RETURNING id`,
    [JSON.stringify(options), before.id, before.version, before.status, status, sealed, destination],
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

/** Takes the channel out of every rule, and names those left with none: they would start sending to all channels. */
export async function removeChannel(tx: Queryable, tenantId: string, id: number): Promise<string[]> {
  const rules = await tx.query<{ name: string; stranded: boolean }>(
    `WITH removed AS (DELETE FROM channels WHERE tenant_id = $1 AND id = $2 RETURNING id), sent AS (
       INSERT INTO sent_to_removed_channels
       SELECT a.id FROM deliveries d JOIN alerts a ON a.id = d.alert_id
       WHERE d.channel_id = (SELECT id FROM removed) AND d.status = 'sent'
       -- The lock passes over an alert that is being erased, which the foreign key would fail on.
       FOR KEY SHARE OF a SKIP LOCKED ON CONFLICT DO NOTHING
     )
     UPDATE rules SET channel_ids = array_remove(channel_ids, $2) WHERE tenant_id = $1 AND $2 = ANY(channel_ids)
     RETURNING name, channel_ids = '{}' AS stranded`,
    [tenantId, id],
  );
  return rules.filter((rule) => rule.stranded).map((rule) => rule.name);
}
