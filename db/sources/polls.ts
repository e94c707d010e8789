import type { Trouble } from "../../services/domain/sources/health.ts";
import type { PollFacts, PollMemory, PollResult } from "../../services/domain/sources/poll.ts";
import { FEED_LANES, type FeedLane, type Share } from "../../services/domain/sources/shares.ts";
import type { Queryable } from "../database.ts";
import { gapFault, hasOpenGap } from "./gaps.ts";
import { READING_ERROR } from "./health.ts";
import type { SealedSecrets } from "./secrets.ts";
import { IS_SITE_HELD } from "./site-holds.ts";

export const LEASE_SECONDS = 15;

export interface Claim extends PollFacts, SealedSecrets {
  source_id: number;
  tenant_id: string;
  url: string;
  url_sealed: Buffer | null;
  site: string;
  lane: FeedLane;
  stamp: number;
  added_at: number;
  trouble: Trouble | null;
  has_been_read: boolean;
  /** Where the feed says that it has moved, unless that has lately been tried in vain. */
  new_url: string | null;
  has_reader: boolean;
  format: string | null;
  has_unmeasured_items: boolean;
  has_open_gap: boolean;
  gap_fault: string | null;
  /** How long the source had been due; null if someone asked for this poll. */
  late_seconds: number | null;
  /** Whether the claim may have left sources that another could take at once. */
  is_more_due: boolean;
}

export interface ClaimOptions {
  limit: number;
  /** For each share. */
  perSite: number;
  /** How many more jobs this fetcher could hold. */
  freePlaces: number;
  /** How many jobs each share has with this fetcher, and the most that it may add, if that is limited. */
  shares: (Share & { jobs: number; most?: number })[];
  /** Sites at which a share has enough work. */
  queued: (Share & { site: string })[];
  /** Sources that this fetcher is working on. */
  held: number[];
}

const CLAIMABLE = `source_polls p
  WHERE p.tenant_id = s.tenant_id AND p.lane = s.lane AND p.due_at <= now() AND p.claimed_until IS NULL
    AND (p.tenant_id, p.lane, p.site) NOT IN (TABLE queued) AND NOT ${IS_SITE_HELD} AND p.site NOT IN (TABLE taken)`;

/**
 * Takes an equal portion from each share that has sources due. None may come to hold more places than it leaves free, so
 * there are always some for the next. A site that another fetcher is working on is left to it, so that the limits per
 * site hold across fetchers.
 */
export function claimPolls(db: Queryable, options: ClaimOptions): Promise<Claim[]> {
  const { limit, perSite, freePlaces, shares, queued, held } = options;
  return db.query<Claim>(
    `WITH queued AS MATERIALIZED (SELECT * FROM json_to_recordset($3) AS q ("tenantId" text, lane text, site text)
     ), taken AS MATERIALIZED (SELECT site FROM source_polls WHERE claimed_until > now() AND source_id <> ALL ($4::bigint[])
     ), shares AS (
       SELECT t.id AS tenant_id, l.lane, coalesce(h.jobs, 0) AS jobs, least(($6 - coalesce(h.jobs, 0) + 1) / 2, h.most) AS room
       -- So small a table is never analysed, and the planner would guess it large enough to compile this statement.
       FROM unnest(ARRAY(SELECT id FROM tenants)) t (id) CROSS JOIN unnest($7::text[]) l (lane)
       LEFT JOIN json_to_recordset($5) AS h (lane text, "tenantId" text, jobs int, most int) ON (h."tenantId", h.lane) = (t.id, l.lane)
     ), wanting AS MATERIALIZED (
       SELECT s.*, first.due_at FROM shares s, LATERAL (SELECT due_at FROM ${CLAIMABLE} ORDER BY due_at LIMIT 1) first
       WHERE s.room > 0 ORDER BY s.jobs, first.due_at LIMIT $1
     ), due AS MATERIALIZED (
       SELECT s.tenant_id, s.lane, s.portion, d.*
       FROM (SELECT *, least(room, $1 / count(*) OVER ()) AS portion FROM wanting) s, LATERAL (
         SELECT source_id, site, due_at FROM ${CLAIMABLE} AND p.due_at >= s.due_at
         ORDER BY due_at LIMIT s.portion FOR UPDATE OF p SKIP LOCKED) d
     ), ranked AS (
       SELECT *, row_number() OVER (PARTITION BY tenant_id, lane, site ORDER BY due_at) AS place,
              count(*) OVER (PARTITION BY tenant_id, lane) = portion AS is_more_due
       FROM due
     ), claimed AS (
       UPDATE source_polls p
       SET due_at = NULL, held_until = NULL, claimed_until = now() + make_interval(secs => ${LEASE_SECONDS}),
           stamp = next_stamp(p.stamp)
       FROM ranked d WHERE p.source_id = d.source_id AND d.place <= $2
       RETURNING p.*, d.due_at AS was_due_at, d.is_more_due OR d.place = $2 AS is_more_due
     )
     SELECT c.source_id, s.tenant_id, s.url, s.url_sealed, c.site, c.lane, c.stamp, c.etag, c.last_modified, c.link_header,
            -- While the normalizer holds changes back, it is sent every document.
            CASE WHEN r.unsettled THEN NULL ELSE c.body_hash END AS body_hash,
            CASE WHEN r.unsettled THEN 0 ELSE c.unconditional_in END AS unconditional_in,
            CASE WHEN c.move_tried_at > now() - interval '6 hours' THEN NULL ELSE r.feed->>'new_url' END AS new_url,
            c.adapted_seconds, c.failures, c.error, c.retired, c.moved_to, c.moved_count,
            c.response_ms, c.cadence, c.follow_ups, c.trouble, c.is_more_due, s.interval_seconds,
            date_part('epoch', c.answered_at) * 1000 AS answered_at, date_part('epoch', s.created_at) * 1000 AS added_at,
            date_part('epoch', now() - nullif(c.was_due_at, 'epoch')) AS late_seconds,
            (r.feed->>'ttl_minutes')::float8 AS ttl_minutes, ${READING_ERROR} AS reading_error,
            r.feed IS NOT NULL AS has_been_read, s.reader IS NOT NULL AS has_reader, r.feed->>'format' AS format,
            c.backoffs, c.window_interval, c.fresh_seconds, r.feed->'window' AS window, (c.planned_at > now()) IS TRUE AS is_early,
            ${hasOpenGap("c.source_id")} AS has_open_gap, ${gapFault("c.source_id")} AS gap_fault,
            g.last_seq IS DISTINCT FROM c.measured_seq AS has_unmeasured_items,
            (u.expires_at > now()) IS TRUE AS is_pushed, k.basic_auth_sealed, k.headers_sealed
     FROM claimed c
     JOIN sources s ON s.id = c.source_id
     LEFT JOIN source_readings r USING (source_id)
     LEFT JOIN source_progress g USING (source_id)
     LEFT JOIN push_subscriptions u USING (source_id)
     LEFT JOIN source_secrets k USING (source_id)
     ORDER BY c.was_due_at`,
    [limit, perSite, JSON.stringify(queued), held, JSON.stringify(shares), freePlaces, FEED_LANES],
  );
}

export interface Completion extends PollMemory {
  source_id: number;
  stamp: number;
  outcome: PollResult["outcome"];
  status: number | null;
  took_ms: number;
  bytes: number;
  delay_seconds: number | null;
  retry_after_seconds: number;
  /** The next poll comes no later than was planned before this one, unless the site has asked for a wait. */
  keeps_plan: boolean;
  /** The poll's own, which `error` is not if the source is excused. */
  logged_error: string | null;
  followed_up: boolean;
  review_in_seconds: number | null;
}

const STANDING_CLAIMS = `
  SELECT p.source_id FROM source_polls p JOIN given USING (source_id, stamp)
  WHERE p.claimed_until IS NOT NULL ORDER BY p.source_id FOR UPDATE OF p`;

const NEXT_POLL = `greatest(now() + make_interval(secs => c.retry_after_seconds),
  least(now() + make_interval(secs => c.delay_seconds), CASE WHEN c.keeps_plan THEN p.planned_at END))`;

/** Saves and logs the polls whose claims still stand. */
export async function completePolls(db: Queryable, completions: Completion[], logLength: number): Promise<void> {
  await db.query(
    `WITH given AS (
       SELECT * FROM json_to_recordset($1) AS c (
         source_id bigint, stamp bigint, outcome text, status int, took_ms int, bytes int, delay_seconds float8,
         retry_after_seconds float8, followed_up boolean, review_in_seconds float8, etag text, last_modified text,
         body_hash text, link_header text, unconditional_in int, adapted_seconds int, failures int, error text,
         retired text, moved_to text, moved_count int, response_ms real, backoffs int, window_interval int,
         fresh_seconds int, keeps_plan boolean, logged_error text)
     ), standing AS MATERIALIZED (${STANDING_CLAIMS}
     ), saved AS (
       UPDATE source_polls p SET
         claimed_until = NULL, polls = p.polls + 1, checked_at = now(),
         due_at = CASE WHEN c.retired IS NULL THEN coalesce(p.due_at, ${NEXT_POLL}) END, planned_at = ${NEXT_POLL},
         not_before = now() + make_interval(secs => nullif(c.retry_after_seconds, 0)),
         answered_at = CASE WHEN c.outcome = 'failed' THEN p.answered_at ELSE now() END,
         failed_at = CASE WHEN c.outcome = 'failed' THEN now() ELSE p.failed_at END,
         published_stamp = CASE WHEN c.outcome = 'changed' THEN p.stamp ELSE p.published_stamp END,
         review_at = least(p.review_at, now() + make_interval(secs => c.review_in_seconds)),
         follow_ups = greatest(p.follow_ups - c.followed_up::int, 0),
         etag = c.etag, last_modified = c.last_modified, body_hash = c.body_hash, link_header = c.link_header,
         unconditional_in = c.unconditional_in, adapted_seconds = c.adapted_seconds, failures = c.failures,
         error = c.error, retired = c.retired, moved_to = c.moved_to, moved_count = c.moved_count,
         response_ms = c.response_ms, backoffs = c.backoffs, window_interval = c.window_interval, fresh_seconds = c.fresh_seconds
       FROM standing JOIN given c USING (source_id) WHERE p.source_id = c.source_id AND p.stamp = c.stamp
       RETURNING p.source_id, p.polls, c.status, c.took_ms, c.bytes, c.outcome, c.logged_error AS error,
                 CASE WHEN c.outcome <> 'failed' THEN p.published_stamp END AS snapshot_stamp
     )
     INSERT INTO fetch_log (source_id, number, fetched_at, slot, status, response_ms, bytes, outcome, error, snapshot_stamp)
     SELECT source_id, polls, now(), polls % $2, status, took_ms, bytes, outcome, error, snapshot_stamp FROM saved
     ON CONFLICT (source_id, slot) DO UPDATE SET
       number = excluded.number, fetched_at = excluded.fetched_at, status = excluded.status,
       response_ms = excluded.response_ms, bytes = excluded.bytes, outcome = excluded.outcome, error = excluded.error,
       snapshot_stamp = excluded.snapshot_stamp`,
    [JSON.stringify(completions), logLength],
  );
}

export interface Release {
  source_id: number;
  stamp: number;
  site: string;
  late_seconds: number | null;
  /** A send failed, so the log may hold a body other than the one that the saved validators describe. */
  in_doubt: boolean;
  /** The wait that a site has asked for. */
  wait_seconds: number | null;
}

/** Gives claims back unused, to their old places in the queue unless they must wait. */
export async function releasePolls(db: Queryable, releases: Release[]): Promise<void> {
  await db.query(
    `WITH given AS (
       SELECT * FROM json_to_recordset($1) AS c (
         source_id bigint, stamp bigint, site text, late_seconds float8, in_doubt boolean, wait_seconds float8)
     ), standing AS MATERIALIZED (${STANDING_CLAIMS})
     UPDATE source_polls p SET
       claimed_until = NULL, site = c.site, held_until = now() + make_interval(secs => c.wait_seconds),
       due_at = coalesce(now() + make_interval(secs => c.wait_seconds),
                         least(p.due_at, coalesce(now() - make_interval(secs => c.late_seconds), 'epoch'))),
       etag = CASE WHEN NOT c.in_doubt THEN p.etag END,
       last_modified = CASE WHEN NOT c.in_doubt THEN p.last_modified END,
       body_hash = CASE WHEN NOT c.in_doubt THEN p.body_hash END
     FROM standing JOIN given c USING (source_id) WHERE p.source_id = c.source_id AND p.stamp = c.stamp`,
    [JSON.stringify(releases)],
  );
}

export async function renewClaims(db: Queryable, claims: { source_id: number; stamp: number }[]): Promise<void> {
  await db.query(
    `WITH given AS (SELECT * FROM unnest($1::bigint[], $2::bigint[]) AS c (source_id, stamp)),
     standing AS MATERIALIZED (${STANDING_CLAIMS})
     UPDATE source_polls SET claimed_until = now() + make_interval(secs => ${LEASE_SECONDS})
     WHERE source_id IN (SELECT source_id FROM standing)`,
    [claims.map((claim) => claim.source_id), claims.map((claim) => claim.stamp)],
  );
}

/**
 * Frees a dead fetcher's claims, and counts them. It may have published a body that it never saved, so the validators
 * go: otherwise a feed that went from A to B and back to A would stay at B.
 */
export async function sweepExpiredClaims(db: Queryable): Promise<number> {
  const swept = await db.query(
    `UPDATE source_polls
     SET due_at = least(due_at, claimed_until), claimed_until = NULL, etag = NULL, last_modified = NULL, body_hash = NULL
     WHERE source_id = ANY (ARRAY(SELECT source_id FROM source_polls WHERE claimed_until < now() FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
  );
  return swept.length;
}

export async function putOffMove(db: Queryable, sourceId: number, fault: string | null): Promise<void> {
  await db.query("UPDATE source_polls SET move_tried_at = now(), move_fault = $2 WHERE source_id = $1", [
    sourceId,
    fault,
  ]);
}
