import type { Sieve } from "../../services/domain/search/sieve.ts";
import type { ServedRevision } from "../../services/domain/served-feeds/render.ts";
import { articleOf, fetchedAfter } from "../articles/column.ts";
import { isoText } from "../columns.ts";
import type { Queryable } from "../database.ts";
import { sieveParameters, throughSieve } from "../search/sieve.ts";
import type { ServedSource } from "./sources.ts";

/** A source, and how much of what is stored of it may be served. */
export type ServedExtent = Pick<ServedSource, "id" | "last_seq" | "held_at_stamp">;

export interface ItemChoice {
  tenantId: string;
  sources: ServedExtent[];
  /** The newest this many; null for all. */
  limit: number | null;
  withText: boolean;
}

/** Selects a `ServedRevision` from `item_heads h` and `revisions r`. Times are text, which is how they are served. */
const columns = (
  withText: boolean,
  at?: string,
) => `h.id AS item_id, h.source_id, h.external_id, r.revision, r.kind, r.title, r.url,
  r.author, r.summary, r.thumbnail_url, r.language, r.categories, r.enclosures, r.structured, r.extras,
  ${articleOf("h.id", withText ? "whole" : "start", at)} AS article,
  ${withText ? "r.full_text" : "NULL AS full_text"}, ${isoText("r.published_at")} AS published_at,
  ${isoText("r.committed_at", ".MS")} AS committed_at, CASE WHEN r.published_at IS NULL THEN ${isoText("h.fetched_at", ".MS")} END AS fetched_at,
  CASE WHEN r.revision > 1 THEN (SELECT coalesce(${isoText("published_at")}, ${isoText("h.fetched_at", ".MS")})
                                 FROM revisions WHERE item_id = h.id AND revision = 1) END AS first_published_at`;

const PUBLISHED = "coalesce(published_at, '-infinity')";

/** The live items of sources that have no diff stored in part. With a limit, up to twice as many may come. */
export function currentRevisions(db: Queryable, { tenantId, sources, limit, withText }: ItemChoice) {
  const ids = sources.map(({ id }) => id);
  // An index gives one source's items in order, or one tenant's, but not those of a list of sources.
  const [within, parameters] =
    ids.length === 1 ? ["source_id = $2", ids] : ["source_id = ANY($2) AND tenant_id = $3", [ids, tenantId]];
  const heads = `SELECT id, source_id, external_id, revision, fetched_at FROM item_heads WHERE ${within} AND NOT withdrawn`;
  const newest = (test: string) =>
    `(${heads} AND ${PUBLISHED} ${test} '-infinity' ORDER BY ${PUBLISHED} DESC, id DESC LIMIT $1)`;
  return db.query<ServedRevision>(
    // An item with no date is placed by its arrival, so it may be newer than any that has one.
    `SELECT ${columns(withText)} FROM (${limit === null ? `${heads} LIMIT $1` : `${newest(">")} UNION ALL ${newest("=")}`}) h,
       LATERAL (SELECT * FROM revisions WHERE item_id = h.id AND revision = h.revision OFFSET 0) r`,
    [limit, ...parameters],
  );
}

/**
 * The sources as they stood at a time: a diff that was not yet stored whole by then is held back, as one is today.
 * A replay's revisions bear old stamps, and are no part of any diff.
 */
export async function heldBackAt(db: Queryable, sources: ServedSource[], at: Date): Promise<Map<number, number>> {
  const rows = await db.query<{ source_id: number; stamp: number }>(
    `SELECT h.source_id, min(r.stamp) - 1 AS stamp
     FROM item_heads h, LATERAL (SELECT * FROM revisions WHERE item_id = h.id OFFSET 0) r
     WHERE h.source_id = ANY($1) AND r.committed_at > $2 AND r.origin <> 'replay' GROUP BY h.source_id`,
    [sources.filter((source) => source.is_feed && source.changed_at > at.getTime()).map(({ id }) => id), at],
  );
  return new Map(rows.map((row) => [row.source_id, row.stamp]));
}

export interface Moment {
  at: Date;
  heldBack: Map<number, number>;
}

/** The sources as a table `s`, from `extentParameters`, of which the last is the moment's time. */
const EXTENTS =
  "unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[]) AS s (id, last_seq, held_at, held_then_at)";
const IS_SERVED = "seq <= s.last_seq AND (stamp > s.held_at) IS NOT TRUE";
const WAS_SERVED = "(stamp > s.held_then_at OR committed_at > $5::timestamptz) IS NOT TRUE";

const extentParameters = (sources: ServedExtent[], moment: Moment | null) => [
  sources.map(({ id }) => id),
  sources.map(({ last_seq }) => last_seq),
  sources.map(({ held_at_stamp }) => held_at_stamp),
  sources.map(({ id }) => moment?.heldBack.get(id)),
  moment?.at,
];

/** The items that `pastRevisions` may give with an earlier revision than their last, or without their article. */
export async function itemsChangedSince(db: Queryable, sources: ServedExtent[], moment: Moment | null) {
  const rows = await db.query<{ id: number }>(
    `SELECT h.id FROM item_heads h JOIN ${EXTENTS} ON s.id = h.source_id
     WHERE h.source_id = ANY($1) AND (h.fetched_at > $5::timestamptz) IS NOT TRUE
       AND (h.revision > 1 AND NOT (SELECT ${IS_SERVED} AND ${WAS_SERVED} FROM revisions WHERE item_id = h.id AND revision = h.revision)
            OR $5 IS NOT NULL AND (SELECT ${fetchedAfter("$5")} FROM articles WHERE item_id = h.id))`,
    extentParameters(sources, moment),
  );
  return rows.map(({ id }) => id);
}

/**
 * The items as `sources` describe them, whatever has been stored since, or as they were at an earlier moment. It visits
 * every item of the sources, unless `among` names some.
 */
export function pastRevisions(
  db: Queryable,
  { sources, limit, withText }: ItemChoice,
  moment: Moment | null,
  among: { itemIds: number[]; sieve: Sieve | null } | null = null,
) {
  const heads = among
    ? "unnest($7::bigint[]) wanted, LATERAL (SELECT * FROM item_heads WHERE id = wanted OFFSET 0)"
    : "item_heads";
  const served = `SELECT revision, change, published_at FROM revisions WHERE item_id = h.id AND ${IS_SERVED}`;
  const latest = "ORDER BY revision DESC LIMIT 1";
  return db.query<ServedRevision>(
    `SELECT ${columns(withText, "$5::timestamptz")}
     FROM (
       SELECT h.id, h.source_id, h.external_id, h.fetched_at, chosen.revision
       FROM ${heads} h JOIN ${EXTENTS} ON s.id = h.source_id, LATERAL (${served} AND ${WAS_SERVED} ${latest}) chosen
       WHERE h.source_id = ANY($1) AND chosen.change <> 'withdrawn'
         -- What has been withdrawn since stays out of the past too.
         AND (chosen.revision = h.revision OR (SELECT change FROM (${served} ${latest}) today) <> 'withdrawn')
       ORDER BY coalesce(chosen.published_at, h.fetched_at) DESC, h.id DESC LIMIT $6
     ) h, LATERAL (SELECT * FROM revisions WHERE item_id = h.id AND revision = h.revision OFFSET 0) r
     ${among ? `WHERE ${throughSieve(8)}` : ""}`,
    [...extentParameters(sources, moment), limit, ...(among ? [among.itemIds, ...sieveParameters(among.sieve)] : [])],
  );
}
