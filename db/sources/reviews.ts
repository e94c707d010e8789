import type { FeedWindow } from "../../services/domain/feed/window/window.ts";
import { CADENCE_SAMPLE, type Cadence } from "../../services/domain/sources/cadence.ts";
import type { Trouble } from "../../services/domain/sources/health.ts";
import type { Queryable } from "../database.ts";
import { gapFault, hasUntriedGap } from "./gaps.ts";
import { READING_ERROR } from "./health.ts";

export interface SourceUnderReview {
  source_id: number;
  tenant_id: string;
  url: string;
  is_active: boolean;
  added_at: number;
  stamp: number;
  answered_at: number | null;
  /** Since the last snapshot was published. */
  published_seconds_ago: number | null;
  /** Whether the normalizer has read that snapshot, and the source's first items are stored. */
  is_settled: boolean;
  failures: number;
  error: string | null;
  retired: string | null;
  trouble: Trouble | null;
  calm_at: number | null;
  reading_error: string | null;
  warning: string | null;
  moved_to: string | null;
  moved_count: number;
  has_secrets: boolean;
  link_header: string | null;
  hub_url: string | null;
  self_url: string | null;
  subscribed_hub: string | null;
  subscribed_topic: string | null;
  last_seq: number | null;
  item_times: number[];
  is_claimed: boolean;
  interval_seconds: number | null;
  window: FeedWindow | null;
  fresh_seconds: number;
  ttl_minutes: number | null;
  has_untried_gap: boolean;
  gap_fault: string | null;
}

const PUBLISHED = "coalesce(published_at, '-infinity')";
const PUBLISHED_SECONDS_AGO = "date_part('epoch', now()) - p.published_stamp / 1e6::float8";
const IS_SETTLED = `(p.published_stamp IS NULL OR (r.stamp >= p.published_stamp
  AND (g.source_id IS NOT NULL OR r.error IS NOT NULL OR r.feed->>'entry_count' = '0')) IS TRUE)`;
// A failure is known without the normalizer. Anything else waits for what it makes of the last snapshot.
const IS_READY = `(p.failures > 0 OR s.state <> 'active' OR ${IS_SETTLED})`;
const DUE = `source_polls p
  JOIN sources s ON s.id = p.source_id
  LEFT JOIN source_readings r USING (source_id)
  LEFT JOIN source_progress g USING (source_id)
  WHERE p.review_at <= now()`;

/** Far cheaper to plan than the review itself, which matters while there is nothing to do. */
export async function isAnyReviewDue(db: Queryable, forSeconds: number): Promise<boolean> {
  const rows = await db.query(
    "SELECT FROM source_polls WHERE review_at <= now() - make_interval(secs => $1) ORDER BY review_at LIMIT 1",
    [forSeconds],
  );
  return rows.length > 0;
}

/** The wait grows, so that a normalizer that is behind or stopped costs few further looks. */
export async function postponeUnreadyReviews(db: Queryable): Promise<void> {
  await db.query(
    `UPDATE source_polls p
     SET review_at = now() + make_interval(secs => least(greatest((${PUBLISHED_SECONDS_AGO}) / 2, 1), 300))
     WHERE source_id = ANY (ARRAY(SELECT p.source_id FROM ${DUE} AND NOT ${IS_READY} FOR UPDATE OF p SKIP LOCKED))`,
  );
}

/** Locks sources that are due for review. A source with no dates is timed by when items arrived after its backlog. */
export function lockSourcesToReview(tx: Queryable, limit: number): Promise<SourceUnderReview[]> {
  return tx.query<SourceUnderReview>(
    `WITH due AS MATERIALIZED (
       SELECT p.source_id, s.tenant_id, s.url, s.state = 'active' AS is_active, p.stamp, p.failures, p.error, p.retired,
              p.trouble, p.moved_to, p.moved_count, p.link_header, ${READING_ERROR} AS reading_error, g.last_seq,
              date_part('epoch', s.created_at) * 1000 AS added_at, date_part('epoch', p.answered_at) * 1000 AS answered_at,
              ${PUBLISHED_SECONDS_AGO} AS published_seconds_ago, ${IS_SETTLED} AS is_settled,
              date_part('epoch', p.calm_at) * 1000 AS calm_at, r.feed->>'hub_url' AS hub_url, r.feed->>'self_url' AS self_url,
              r.feed->>'warning' AS warning, p.claimed_until IS NOT NULL AS is_claimed, s.interval_seconds,
              r.feed->'window' AS window, p.fresh_seconds, (r.feed->>'ttl_minutes')::float8 AS ttl_minutes
       FROM ${DUE} AND ${IS_READY} ORDER BY p.review_at LIMIT $1 FOR UPDATE OF p SKIP LOCKED)
     SELECT p.*, coalesce(k.basic_auth_sealed, k.headers_sealed) IS NOT NULL AS has_secrets,
            u.hub AS subscribed_hub, u.topic AS subscribed_topic,
            ${hasUntriedGap("p.source_id")} AS has_untried_gap, ${gapFault("p.source_id")} AS gap_fault,
            coalesce(
              nullif(ARRAY(
                SELECT date_part('epoch', published_at) * 1000 FROM item_heads
                WHERE source_id = p.source_id AND ${PUBLISHED} > '-infinity' AND ${PUBLISHED} <= now()
                ORDER BY ${PUBLISHED} DESC LIMIT ${CADENCE_SAMPLE}), '{}'),
              ARRAY(
                SELECT date_part('epoch', fetched_at) * 1000
                FROM (SELECT fetched_at FROM item_heads WHERE source_id = p.source_id ORDER BY id DESC LIMIT ${CADENCE_SAMPLE}) newest
                WHERE fetched_at > (
                  SELECT fetched_at + interval '10 seconds' FROM item_heads WHERE source_id = p.source_id ORDER BY id LIMIT 1))
            ) AS item_times
     FROM due p
     LEFT JOIN source_secrets k USING (source_id)
     LEFT JOIN push_subscriptions u USING (source_id)`,
    [limit],
  );
}

export interface Review {
  source_id: number;
  trouble: Trouble | null;
  cadence: Cadence | null;
  stale_at: number | null;
  calm_at: number | null;
  measured_seq: number | null;
  moved_count: number;
  again_in_seconds: number | null;
  window_interval: number | null;
  /** Brings the next poll forward to this long after the last. */
  poll_within_seconds: number | null;
}

const WANTED_AT = "p.checked_at + make_interval(secs => r.poll_within_seconds)";

export async function saveReviews(tx: Queryable, reviews: Review[]): Promise<void> {
  await tx.query(
    `UPDATE source_polls p SET
       trouble = r.trouble, cadence = r.cadence, stale_at = to_timestamp(r.stale_at / 1000), measured_seq = r.measured_seq,
       calm_at = to_timestamp(r.calm_at / 1000), moved_count = r.moved_count,
       review_at = now() + make_interval(secs => r.again_in_seconds), window_interval = r.window_interval,
       due_at = CASE WHEN p.due_at IS NOT NULL THEN least(p.due_at, ${WANTED_AT}) END,
       planned_at = least(p.planned_at, ${WANTED_AT})
     FROM json_to_recordset($1) AS r (
       source_id bigint, trouble text, cadence jsonb, stale_at float8, measured_seq bigint, moved_count int,
       calm_at float8, again_in_seconds float8, window_interval int, poll_within_seconds float8)
     WHERE p.source_id = r.source_id`,
    [JSON.stringify(reviews)],
  );
}
