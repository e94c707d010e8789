import type { SecretBox } from "../../infra/runtime/secrets.ts";
import { isMasked, unmask } from "../../schemas/address-secrets.ts";
import { addressKey } from "../../services/domain/sources/address.ts";
import { onlyRow, type Queryable } from "../database.ts";
import { IS_POLLED } from "./health.ts";
import { openAddress, type SealedAddress, sealAddress } from "./sealed-address.ts";
import { WAITING_UNTIL } from "./site-holds.ts";

export interface StoredSource extends SealedAddress {
  id: number;
  type: "feed" | "external";
  state: "active" | "paused" | "removed" | "erased";
  url_key: string | null;
  tags: string[];
}

/** For queries: the source, if any, that has or had the address whose key is `key`. */
export const sourceAtKey = (tenant: string, key: string) => `coalesce(
  (SELECT id FROM sources WHERE tenant_id = ${tenant} AND url_key = ${key}),
  (SELECT source_id FROM source_aliases WHERE tenant_id = ${tenant} AND url_key = ${key}))`;

/** Finds a source by any spelling of its address, or of an earlier one. It may have been removed. */
export async function findSourceAt(db: Queryable, tenantId: string, url: string): Promise<StoredSource | undefined> {
  const [source] = await db.query<StoredSource>(
    `SELECT id, type, state, url, url_key, url_sealed, tags FROM sources WHERE id = ${sourceAtKey("$1", "$2")}`,
    [tenantId, addressKey(url)],
  );
  return source;
}

export async function lockSource(tx: Queryable, tenantId: string, id: number): Promise<StoredSource | undefined> {
  const [source] = await tx.query<StoredSource>(
    `SELECT id, type, state, url, url_key, url_sealed, tags FROM sources
     WHERE tenant_id = $1 AND id = $2 AND state IN ('active', 'paused') FOR NO KEY UPDATE`,
    [tenantId, id],
  );
  return source;
}

/**
 * Gives a source another address. If a live source has it, nothing changes and that source's id is returned. A removed
 * source gives the address up.
 */
export async function changeAddress(
  tx: Queryable,
  box: SecretBox,
  tenantId: string,
  id: number,
  whole: string,
): Promise<number | undefined> {
  const { url, url_key, url_sealed } = sealAddress(box, tenantId, whole);
  const parameters = [tenantId, url_key, id];
  const [holder] = await tx.query<StoredSource>(
    "SELECT id, state FROM sources WHERE tenant_id = $1 AND url_key = $2 AND id <> $3 FOR NO KEY UPDATE",
    parameters,
  );
  if (holder?.state === "active" || holder?.state === "paused") return holder.id;
  if (holder) await tx.query("UPDATE sources SET url_key = NULL WHERE id = $1", [holder.id]);
  await tx.query("UPDATE sources SET url = $4, url_key = $2, url_sealed = $5 WHERE tenant_id = $1 AND id = $3", [
    ...parameters,
    url,
    url_sealed,
  ]);
  // Another token leaves `url` as it was, so the trigger sees no edit.
  if (url_sealed) await restartPolling(tx, [id], []);
  return undefined;
}

async function addAlias(tx: Queryable, tenantId: string, id: number, url: string): Promise<void> {
  await tx.query(
    `INSERT INTO source_aliases (tenant_id, url_key, source_id) VALUES ($1, $2, $3)
     ON CONFLICT (tenant_id, url_key) DO UPDATE SET source_id = $3`,
    [tenantId, addressKey(url), id],
  );
}

/**
 * An address that a user gave may be another feed altogether, and then what it holds at first is backlog.
 * Without fingerprints, a complete feed there withdraws every earlier item that it lacks, even those long out of the old feed.
 */
export async function forgetEarlierAddresses(tx: Queryable, id: number): Promise<void> {
  await tx.query(
    "UPDATE source_readings SET fingerprints = NULL, readdressed = true, token = DEFAULT WHERE source_id = $1",
    [id],
  );
  await tx.query("DELETE FROM source_aliases WHERE source_id = $1", [id]);
}

/** Sources that have lost their list look for one again, and what they find is backlog. */
export async function forgetLostLists(tx: Queryable, ids: number[]): Promise<void> {
  await tx.query(
    `WITH lost AS (
       UPDATE source_readings SET fingerprints = NULL, caught_up = false, token = DEFAULT
       WHERE source_id = ANY ($1) AND error IS NOT NULL RETURNING source_id)
     SELECT restart_polling(s) FROM sources s WHERE id = ANY (ARRAY(TABLE lost))`,
    [ids],
  );
}

export interface Move {
  tenantId: string;
  id: number;
  from: string;
  to: string;
}

/** Follows a feed to its new address, unless the source was edited meanwhile. Gives the id of a source in the way. */
export async function followMove(
  tx: Queryable,
  box: SecretBox,
  { tenantId, id, from, to }: Move,
): Promise<number | undefined> {
  const source = await lockSource(tx, tenantId, id);
  if (source?.url !== from) return undefined;
  const whole = openAddress(box, tenantId, { ...source, url: from });
  const target = unmask(to, whole);
  if (isMasked(target) || target === whole) return undefined;
  const holder = await changeAddress(tx, box, tenantId, id, target);
  if (holder === undefined) await addAlias(tx, tenantId, id, whole);
  return holder;
}

/** Stops sources and drops their secrets and their fetch logs. Their items stay. */
export async function removeSources(tx: Queryable, ids: number[]): Promise<void> {
  await tx.query("UPDATE sources SET state = 'removed' WHERE id = ANY ($1)", [ids]);
  await tx.query(
    `WITH log AS (DELETE FROM fetch_log WHERE source_id = ANY ($1)),
       secrets AS (DELETE FROM source_secrets WHERE source_id = ANY ($1))
     UPDATE source_polls SET failures = 0, error = NULL, trouble = NULL WHERE source_id = ANY ($1)`,
    [ids],
  );
}

/** Starts afresh, as after an edit of the address, each of `ids` and those of `idsIfRetired` that are retired. */
export async function restartPolling(tx: Queryable, ids: number[], idsIfRetired: number[]): Promise<void> {
  await tx.query(
    `SELECT restart_polling(s) FROM sources s WHERE id = ANY ($1::bigint[] ||
       ARRAY(SELECT source_id FROM source_polls WHERE source_id = ANY ($2) AND retired IS NOT NULL))`,
    [ids, idsIfRetired],
  );
}

/** Puts an active source at the front of the queue. False if it is retired, paused or never polled. */
export async function refreshSource(db: Queryable, tenantId: string, id: number): Promise<boolean> {
  const rows = await db.query(
    `UPDATE source_polls p SET due_at = 'epoch'
     WHERE source_id = $1 AND ${IS_POLLED}
       AND (SELECT tenant_id FROM sources WHERE id = $1) = $2
     RETURNING 1`,
    [id, tenantId],
  );
  return rows.length > 0;
}

/** Makes each of a tenant's active sources due, as soon as any Retry-After allows, and counts them. */
export async function refreshAllSources(db: Queryable, tenantId: string) {
  const rows = await db.query<{ count: number; waiting: number; waiting_until: Date | null }>(
    `WITH refreshed AS (
       UPDATE source_polls p SET due_at = least(due_at, greatest(now(), not_before))
       WHERE source_id IN (
         SELECT source_id FROM source_polls p JOIN sources s ON s.id = p.source_id
         WHERE s.tenant_id = $1 AND ${IS_POLLED} ORDER BY source_id FOR UPDATE OF p)
       RETURNING ${WAITING_UNTIL} AS until)
     SELECT count(*), count(until) AS waiting, max(until) AS waiting_until FROM refreshed`,
    [tenantId],
  );
  return onlyRow(rows);
}
