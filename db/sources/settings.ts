import type { SecretBox } from "../../infra/runtime/secrets.ts";
import {
  BLANK_SOURCE,
  SOURCE_SETTINGS,
  type SourceSettings,
  settingsOf,
} from "../../services/domain/sources/settings.ts";
import type { Queryable } from "../database.ts";
import { byteaInJson, type SealedAddress, sealAddress } from "./sealed-address.ts";
import type { SealedSecrets } from "./secrets.ts";

const SETTINGS = SOURCE_SETTINGS.join(", ");

export interface NewSource {
  /** Null for an external source. */
  url: string | null;
  changes: Partial<SourceSettings>;
}

/** Adds sources, or revives removed ones with these settings. Gives each one's id, or nothing if its address is in use. */
export async function insertSources(
  tx: Queryable,
  box: SecretBox,
  tenantId: string,
  sources: NewSource[],
): Promise<(number | undefined)[]> {
  const given = sources.map(({ url, changes }) => {
    const address = url ? sealAddress(box, tenantId, url) : { url, url_key: null, url_sealed: null };
    const type = url ? "feed" : "external";
    return { ...BLANK_SOURCE, ...settingsOf(changes), type, ...address, url_sealed: byteaInJson(address.url_sealed) };
  });
  const rows = await tx.query<{ id: number; url_key: string | null }>(
    `WITH added AS (
       INSERT INTO sources AS s (tenant_id, type, url, url_key, url_sealed, ${SETTINGS})
       SELECT $1, type, url, url_key, url_sealed, ${SETTINGS} FROM jsonb_populate_recordset(NULL::sources, $2)
       ON CONFLICT (tenant_id, url_key) DO UPDATE
         SET (url, url_sealed, ${SETTINGS}) = (excluded.url, excluded.url_sealed, ${SOURCE_SETTINGS.map((name) => `excluded.${name}`)})
         WHERE s.state = 'removed'
       RETURNING id, url_key)
     SELECT * FROM added ORDER BY id DESC`,
    [tenantId, JSON.stringify(given)],
  );
  const feeds = new Map(rows.map(({ url_key, id }) => [url_key, id]));
  const externals = rows.filter(({ url_key }) => url_key === null);
  return given.map(({ url_key }) => (url_key ? feeds.get(url_key) : externals.pop()?.id));
}

/** Settings that are left out stay as they are. */
export async function updateSources(
  tx: Queryable,
  edits: { id: number; changes: Partial<SourceSettings> }[],
): Promise<void> {
  // Looking each one up in an object needs no join, whose plan would depend on fresh statistics.
  const byId = Object.fromEntries(edits.map(({ id, changes }) => [id, settingsOf(changes)]));
  await tx.query(
    `UPDATE sources s SET (${SETTINGS}) = (SELECT ${SETTINGS} FROM jsonb_populate_record(s, $2::jsonb -> s.id::text))
     WHERE id = ANY ($1)`,
    [edits.map(({ id }) => id), JSON.stringify(byId)],
  );
}

export interface SetUpSource extends SourceSettings, SealedSecrets, SealedAddress {
  id: number;
  type: "feed" | "external";
  url_key: string | null;
}

/** A tenant's live sources in order of id, or those of them that are named. */
export function listSourceSettings(db: Queryable, tenantId: string, ids?: number[]): Promise<SetUpSource[]> {
  return db.query(
    `SELECT id, type, url, url_key, url_sealed, ${SETTINGS}, basic_auth_sealed, headers_sealed
     FROM sources s LEFT JOIN LATERAL (
       SELECT basic_auth_sealed, headers_sealed FROM source_secrets WHERE source_id = s.id OFFSET 0) k ON true
     WHERE tenant_id = $1 AND state IN ('active', 'paused') AND ($2::bigint[] IS NULL OR id = ANY ($2)) ORDER BY id`,
    [tenantId, ids],
  );
}

export const findSourceSettings = async (db: Queryable, tenantId: string, id: number) =>
  (await listSourceSettings(db, tenantId, [id])).at(0);

/** Locks sources and then their polls, each in order of id as the fetcher does, so that neither waits in a circle. */
export async function lockSources(tx: Queryable, tenantId: string, ids: number[]): Promise<void> {
  await tx.query(
    `WITH own AS (SELECT id FROM sources WHERE tenant_id = $1 AND id = ANY ($2) ORDER BY id FOR NO KEY UPDATE)
     SELECT count(*) FROM (
       SELECT FROM source_polls WHERE source_id = ANY (ARRAY(TABLE own)) ORDER BY source_id FOR UPDATE) polls`,
    [tenantId, ids],
  );
}
