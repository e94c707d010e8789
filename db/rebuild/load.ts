// Writing what the compacted topics hold into the tables, with the ids and times that it had.

import type { Change, Source } from "../../schemas/records.ts";
import { SOURCE_SETTINGS } from "../../services/domain/sources/settings.ts";
import { textArray } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { contentHash } from "../items/heads.ts";
import { CHANGE_COLUMNS, type ChangeRow, changeOf, insertRevisions } from "../items/revisions.ts";
import { SOURCE_RECORD_COLUMNS } from "../sources/outbox.ts";
import { byteaInJson } from "../sources/sealed-address.ts";

export type StoredSource = Source & { is_unpublished: boolean };

export async function storedSources(db: Queryable): Promise<Map<number, StoredSource>> {
  const rows = await db.query<StoredSource>(
    `SELECT ${SOURCE_RECORD_COLUMNS}, id IN (SELECT source_id FROM source_outbox) AS is_unpublished
     FROM sources ORDER BY id`,
  );
  return new Map(rows.map((row) => [row.id, row]));
}

/** An address may have passed from one source to another, so all must let go before any takes its new one. */
export async function releaseAddresses(tx: Queryable, ids: number[]): Promise<void> {
  await tx.query("UPDATE sources SET url_key = NULL WHERE id = ANY($1)", [ids]);
}

const RESTORED = [...SOURCE_SETTINGS, "version", "tenant_id", "type", "url", "url_key", "url_sealed", "feed_title"];

export async function restoreSources(tx: Queryable, sources: Source[]): Promise<void> {
  await tx.query("INSERT INTO tenants (id) SELECT DISTINCT unnest($1::text[]) ON CONFLICT DO NOTHING", [
    sources.map(({ tenant }) => tenant),
  ]);
  const rows = sources.map((source) => ({
    ...source,
    tenant_id: source.tenant,
    url_sealed: byteaInJson(source.url_sealed),
    mapping: source.mapping && JSON.parse(source.mapping),
    reader: source.reader && JSON.parse(source.reader),
    created_at: new Date(source.created_at),
  }));
  await tx.query(
    `INSERT INTO sources (id, created_at, ${RESTORED})
     SELECT id, created_at, ${RESTORED} FROM json_populate_recordset(NULL::sources, $1)
     ON CONFLICT (id) DO UPDATE SET ${RESTORED.map((name) => `${name} = excluded.${name}`)}`,
    [JSON.stringify(rows)],
  );
  // The triggers have queued each of them to be published, and the log already has these versions.
  await tx.query(
    `DELETE FROM source_outbox WHERE source_id IN (
       SELECT id FROM sources JOIN unnest($1::bigint[], $2::bigint[]) AS logged (id, version) USING (id, version))`,
    [sources.map(({ id }) => id), sources.map(({ version }) => version)],
  );
}

/** Brings each item's head up to its event. No two events may be of one item. */
export async function restoreHeads(tx: Queryable, changes: Change[]): Promise<void> {
  const content = ["fetched_at", "published_at", "kind", "content_hash", "withdrawn"];
  const of = (row: string) => content.map((name) => `${row}.${name}`);
  const isLater = "(excluded.stamp, excluded.replay) > (h.stamp, h.replay)";
  await tx.query(
    `INSERT INTO item_heads AS h (id, source_id, external_id, tenant_id, stamp, replay, revision, ${content})
     SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::text[]), unnest($4::text[]), unnest($5::bigint[]),
       unnest($6::integer[]), unnest($7::integer[]), to_timestamp(unnest($8::float8[]) / 1000),
       unnest($9::text[])::timestamptz, unnest($10::text[]), decode(unnest($11::text[]), 'hex'), unnest($12::boolean[])
     ON CONFLICT (source_id, external_id) DO UPDATE SET (id, revision, ${content}) = (excluded.id, excluded.revision, ${of("excluded")}),
       stamp = greatest(h.stamp, excluded.stamp), replay = CASE WHEN ${isLater} THEN excluded.replay ELSE h.replay END
     WHERE excluded.revision > h.revision
        OR (excluded.revision = h.revision AND (${of("excluded")}) IS DISTINCT FROM (${of("h")}))`,
    [
      changes.map((change) => change.item_id),
      changes.map((change) => change.source_id),
      textArray(changes.map((change) => change.external_id)),
      textArray(changes.map((change) => change.tenant)),
      changes.map((change) => change.observed_at),
      changes.map((change) => change.replay),
      changes.map((change) => change.revision),
      changes.map((change) => change.fetched_at),
      textArray(changes.map(({ item }) => item?.published_at)),
      textArray(changes.map(({ item }) => item?.kind)),
      textArray(changes.map(({ item, details, extras }) => item && contentHash({ item, details, extras }))),
      changes.map(({ item }) => item === null),
    ],
  );
}

/** The stored events that have these numbers, by number. */
export async function storedChanges(db: Queryable, seqs: number[]): Promise<Map<number, Change>> {
  const rows = await db.query<ChangeRow>(
    `SELECT ${CHANGE_COLUMNS} FROM unnest($1::bigint[]) AS wanted (seq),
       LATERAL (SELECT * FROM revisions WHERE seq = wanted.seq OFFSET 0) r,
       LATERAL (SELECT * FROM item_heads WHERE id = r.item_id OFFSET 0) h`,
    [seqs],
  );
  return new Map(rows.map((row) => [row.seq, changeOf(row)]));
}

/** `replaced` are the numbers of those among them that are stored already, in another form. */
export async function restoreRevisions(tx: Queryable, changes: Change[], replaced: number[]): Promise<void> {
  if (replaced.length > 0) await tx.query("DELETE FROM revisions WHERE seq = ANY($1)", [replaced]);
  if (changes.length === 0) return;
  await insertRevisions(
    tx,
    changes.map(
      ({ item_id, revision, change, item, details, extras, listing, observed_at, replay, origin, snapshot }) => ({
        itemId: item_id,
        revision,
        change,
        entry: item && { item, details, extras },
        listing,
        provenance: { observed_at, replay, origin, snapshot, ends_diff: false, condition: "always" },
      }),
    ),
    changes.map(({ seq }) => seq),
    changes.map(({ committed_at }) => committed_at),
  );
}

export interface Version {
  sourceId: number;
  externalId: string;
  stamp: number;
  replay: number;
}

/** The places in the list of the versions that rank above what is stored. */
export async function versionsAhead(db: Queryable, versions: Version[]): Promise<number[]> {
  const rows = await db.query<{ place: number }>(
    `SELECT place - 1 AS place
     FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::integer[]) WITH ORDINALITY AS v (source_id, external_id, stamp, replay, place)
     WHERE (SELECT (v.stamp, v.replay) > (h.stamp, h.replay) FROM item_heads h
            WHERE h.source_id = v.source_id AND h.external_id = v.external_id) IS NOT false`,
    [
      versions.map(({ sourceId }) => sourceId),
      textArray(versions.map(({ externalId }) => externalId)),
      versions.map(({ stamp }) => stamp),
      versions.map(({ replay }) => replay),
    ],
  );
  return rows.map(({ place }) => place);
}
